package org.initwatch.watch;

import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Decides how often the watcher wakes and patrols, so that it answers soon and costs little. */
final class Pace {
  private static final long BUSY_REST = 10_000_000;
  private static final long IDLE_REST = 80_000_000;
  private static final long IDLE_AFTER = 3_000_000_000L;
  private static final long SHORTEST_GAP = 150_000_000;
  private static final long GAP_WHILE_BUSY = 250_000_000;
  private static final long LONGEST_GAP = 5_000_000_000L;

  /** In a quiet tree, the gap between patrols is this many times what one takes. */
  private static final int GAP_FACTOR = 300;

  /** Hangs at start-up follow recorded events, so patrols may cost more just after those. */
  private static final int BUSY_GAP_FACTOR = 4;

  private long events;
  private long lastEvent = System.nanoTime();
  private long lastPatrol = lastEvent - LONGEST_GAP;
  private long cost;

  /** Returns whether any are new. */
  boolean noteEvents(long count) {
    boolean areNew = count != events;
    lastEvent = areNew ? System.nanoTime() : lastEvent;
    events = count;
    return areNew;
  }

  /** Patrols as often as just after an event. */
  void hurry() {
    lastEvent = System.nanoTime();
  }

  boolean isPatrolDue() {
    long gap = Math.max(SHORTEST_GAP, Math.min(LONGEST_GAP, cost * GAP_FACTOR));
    return System.nanoTime() - lastPatrol
        >= (isIdle() ? gap : Math.min(gap, Math.max(GAP_WHILE_BUSY, cost * BUSY_GAP_FACTOR)));
  }

  boolean patrol(BooleanSupplier round) {
    long start = System.nanoTime();
    boolean result = round.getAsBoolean();
    lastPatrol = System.nanoTime();
    // One slow round, as when a large library is first read, must not hold up the next.
    long took = lastPatrol - start;
    cost = Math.min(took, 2 * cost + 1_000_000);
    return result;
  }

  void rest() {
    LockSupport.parkNanos(isIdle() ? IDLE_REST : BUSY_REST);
  }

  private boolean isIdle() {
    return System.nanoTime() - lastEvent > IDLE_AFTER;
  }
}
