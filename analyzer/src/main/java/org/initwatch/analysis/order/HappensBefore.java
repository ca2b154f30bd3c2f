package org.initwatch.analysis.order;

import java.util.HashMap;
import java.util.Map;
import org.initwatch.model.LockOrder;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.ThreadHistory;
import org.initwatch.model.ThreadHistory.Moment;

/** All that is known to keep two things from happening at the same time in another schedule. */
public final class HappensBefore {
  private static final int CHAIN_LIMIT = 1000;

  private HappensBefore() {}

  /** Whether no create, join or common lock keeps two requests apart. */
  static boolean canOverlap(Request one, Request other) {
    return !precedes(one.moment(), other.moment())
        && !precedes(other.moment(), one.moment())
        && one.held().stream().noneMatch(gate -> other.held().stream().anyMatch(gate::excludes));
  }

  /**
   * Whether a joined thread could have made its request only after the joiner had the lock. A mutex
   * that either thread waits on guards the state that says when joining is safe.
   */
  public static boolean canComeLate(LockOrder.Join join, Use asked) {
    return !join.conditionMutexes().contains(asked.lock().place().address());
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
