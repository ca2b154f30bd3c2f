package org.initwatch.event;

/** How an activity or a look-up ended. */
public enum Outcome {
  UNKNOWN,
  SUCCEEDED,
  /** Also a tool that declined. */
  FAILED,
  /** Found out after the return, so the record's time is later than the end. */
  SUCCEEDED_EARLIER,
  FAILED_EARLIER,
  UNKNOWN_EARLIER;

  public boolean succeeded() {
    return this == SUCCEEDED || this == SUCCEEDED_EARLIER;
  }

  public boolean failed() {
    return this == FAILED || this == FAILED_EARLIER;
  }

  public boolean noticedLate() {
    return this == SUCCEEDED_EARLIER || this == FAILED_EARLIER || this == UNKNOWN_EARLIER;
  }
}
