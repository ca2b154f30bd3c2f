package org.initwatch.analysis.order;

import java.util.HashMap;
import java.util.Map;
import org.initwatch.model.LockOrder;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.ThreadHistory;
import org.initwatch.model.ThreadHistory.Moment;
import org.initwatch.model.Turn;

/** All that is known to keep two things from happening at the same time in another schedule. */
public final class HappensBefore {
  private static final int CHAIN_LIMIT = 1000;

  private HappensBefore() {}

  /** Whether no create, join, wake-up or common lock keeps two requests apart. */
  public static boolean canOverlap(Request one, Request other) {
    return !precedes(one, other)
        && !precedes(other, one)
        && one.held().stream().noneMatch(gate -> other.held().stream().anyMatch(gate::excludes));
  }

  /**
   * Whether a joined thread could have made its request only after the joiner had the lock. A mutex
   * that either thread waits on guards the state that says when joining is safe.
   */
  public static boolean canComeLate(LockOrder.Join join, Use asked) {
    return !join.conditionMutexes().contains(asked.lock().place().address());
  }

  private static boolean precedes(Request earlier, Request later) {
    Moment start = earlier.moment();
    for (Turn.Ended turn : later.turn().after()) {
      Moment end = turn.moment();
      if (end.thread() == start.thread()
          ? start.epoch() < end.epoch()
              || (start.epoch() == end.epoch() && earlier.turn().number() <= turn.number())
          : start.thread().joinedAt() != null && precedes(start, end)) {
        return true;
      }
    }
    return precedes(start, later.moment());
  }

  /** Whether creates and joins make one end before the other begins, or both are of one thread. */
  private static boolean precedes(Moment earlier, Moment later) {
    if (earlier.thread() == later.thread()) {
      return earlier.epoch() <= later.epoch();
    }
    Map<ThreadHistory, Long> knownFrom = new HashMap<>();
    for (Moment at = earlier;
        at != null && knownFrom.size() < CHAIN_LIMIT && !knownFrom.containsKey(at.thread());
        at = at.thread().joinedAt()) {
      knownFrom.put(at.thread(), at.epoch());
    }
    Moment at = later;
    for (int i = 0; at != null && i < CHAIN_LIMIT; i++, at = at.thread().createdAt()) {
      if (knownFrom.getOrDefault(at.thread(), Long.MAX_VALUE) <= at.epoch()) {
        return true;
      }
    }
    return false;
  }
}
