package org.initwatch.agent.record;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/**
 * The locks that one thread has made under the hold that it is in. No other thread can know them,
 * until this one releases that hold or wakes another.
 */
final class FreshLocks {
  private static final int LIMIT = 32;

  // Weak, since a hold may last long, and the program may count on a collection meanwhile.
  private final List<WeakReference<Object>> locks = new ArrayList<>(0);

  private int depth;
  private int signals;

  void add(Object lock, int atDepth) {
    int now = Shim.signals();
    if (now != signals) {
      locks.clear();
    }
    // Those of an outer hold are kept: a constructor may take a lock of its own on the way.
    if (locks.size() < LIMIT && (locks.isEmpty() || atDepth >= depth)) {
      depth = locks.isEmpty() ? atDepth : depth;
      signals = now;
      locks.add(new WeakReference<>(lock));
    }
  }

  boolean has(Object lock) {
    for (int i = 0; depth > 0 && i < locks.size(); i++) {
      if (locks.get(i).refersTo(lock)) {
        return Shim.signals() == signals;
      }
    }
    return false;
  }

  /** The hold at this position has been released. */
  void released(int index) {
    if (index < depth) {
      locks.clear();
      depth = 0;
    }
  }
}
