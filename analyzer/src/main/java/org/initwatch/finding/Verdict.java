package org.initwatch.finding;

import java.util.Locale;

/** The outcome of a run, and the severity of a finding. Worst first. */
public enum Verdict {
  DEADLOCK,
  CRASH,
  STALL,
  HAZARD,
  CLEAN;

  /** The word that reports use. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
