package org.initwatch.finding;

/**
 * Why a thread of a stall is taken to wait for the next.
 *
 * @param isSeen false where the next is only the likeliest to end the wait
 */
public record Link(Reason reason, boolean isSeen) {
  /** What the next thread is or has. */
  public enum Reason {
    OWNS,
    RUNS_TASK,
    IS_CHILD,
    HAS_OTHER_END,
    HAS_FILE_LOCK,
    SHARES,
    CAN_REACH,
    IS_IN_LIBRARY,
    IS_HELD_UP,
    RUNS_CALLBACK,
    HAS_DIED
  }
}
