package org.initwatch.agent.record;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The locks that one thread has made under the hold that it is in. No other thread can know them,
 * until this one releases that hold or wakes another.
 */
final class FreshLocks {
  private static final int LIMIT = 32;

  private final @Nullable Object[] locks = new Object[LIMIT];
  private int count;
  private int depth;
  private int signals;

  void add(Object lock, int atDepth) {
    int now = Shim.signals();
    if (count > 0 && now != signals) {
      clear();
    }
    // Those of an outer hold are kept: a constructor may take a lock of its own on the way.
    if (count < LIMIT && (count == 0 || atDepth >= depth)) {
      depth = count == 0 ? atDepth : depth;
      signals = now;
      locks[count++] = lock;
    }
  }

  boolean has(Object lock) {
    for (int i = 0; i < count; i++) {
      if (locks[i] == lock) {
        return Shim.signals() == signals;
      }
    }
    return false;
  }

  /** The hold at this position has been released. */
  void released(int index) {
    if (count > 0 && index < depth) {
      clear();
    }
  }

  private void clear() {
    Arrays.fill(locks, 0, count, null);
    count = 0;
  }
}
