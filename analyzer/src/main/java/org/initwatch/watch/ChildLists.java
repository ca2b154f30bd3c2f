package org.initwatch.watch;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;

/**
 * The children of processes, which the kernel lists thread by thread. An empty list that was slow
 * to read is kept for a while, which delays only a child whose birth no shim has recorded. No other
 * is kept, since a child's id may become a stranger's.
 */
final class ChildLists {
  /** A list is kept for this many times what it took. */
  private static final int KEEP_FACTOR = 1_000;

  private static final long QUICK = 500_000;
  private static final long LONGEST_KEEP = 5_000_000_000L;

  private final IntFunction<List<Integer>> kernel;
  private final LongSupplier clock;
  private final Map<Integer, Long> emptyUntil = new HashMap<>();

  ChildLists(IntFunction<List<Integer>> kernel, LongSupplier clock) {
    this.kernel = kernel;
    this.clock = clock;
  }

  List<Integer> of(int pid) {
    long start = clock.getAsLong();
    emptyUntil.values().removeIf(until -> start - until >= 0);
    if (emptyUntil.containsKey(pid)) {
      return List.of();
    }
    List<Integer> children = kernel.apply(pid);
    long took = clock.getAsLong() - start;
    if (children.isEmpty() && took > QUICK) {
      emptyUntil.put(pid, start + Math.min(LONGEST_KEEP, took * KEEP_FACTOR));
    }
    return children;
  }

  void forget() {
    emptyUntil.clear();
  }
}
