package org.initwatch.event;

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
  LOG
}
