package org.initwatch.event;

import java.util.Locale;

/** What a gap in the record affects. */
public enum Loss {
  /** Events are missing, so anything may be. */
  RECORDS,
  /** A process ran without the shim. */
  PROCESS,
  /** Threads could not be inspected from outside. */
  PROBE,
  /** Only hazards may have been missed. */
  PREDICTION,
  /** The analysis was whole, but could not be stored. */
  LOG,
  /** The agent ran alone, as its user chose, so only Java's side was recorded. */
  SHIM;

  /** As in JSON, where the first release had the last kind as one of prediction. */
  public String word() {
    return (this == SHIM ? PREDICTION : this).name().toLowerCase(Locale.ROOT);
  }
}
