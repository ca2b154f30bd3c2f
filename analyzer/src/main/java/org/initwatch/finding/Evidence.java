package org.initwatch.finding;

import java.util.Locale;

/** How a finding is known. */
public enum Evidence {
  /** Every edge was recorded or read from the process. */
  OBSERVED,
  /** Some edge follows from there being no thread that could release it. */
  INFERRED,
  /** It did not happen in this run. */
  PREDICTED,
  /** It happened because {@code prove} delayed threads. */
  FORCED;

  /** The word that reports use. */
  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
