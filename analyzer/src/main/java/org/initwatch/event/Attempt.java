package org.initwatch.event;

/** How an attempt to force a hazard ended. Of those that fail, the later got further. */
public enum Attempt {
  /** The user asked for another, or another finding has the same cycle. */
  LEFT_OUT,
  ACCEPTED,
  /** No delay could bring it about. */
  NOT_A_SCHEDULE,
  FIRST_RUN_HUNG,
  INTERRUPTED,
  OUT_OF_BUDGET,
  /** The command did not come to any place, and ended in another way than the first time. */
  NOT_REPEATABLE,
  /** A thread did not come to its place. */
  NEVER_IN_POSITION,
  NEVER_TOGETHER,
  /** All were at their places, and yet went on. */
  MET_AND_PASSED,
  STALLED,
  OTHER_DEADLOCK,
  FORCED,
  /** It is a deadlock of the first run. */
  HAPPENED;

  public boolean wasTried() {
    return compareTo(NOT_REPEATABLE) >= 0;
  }
}
