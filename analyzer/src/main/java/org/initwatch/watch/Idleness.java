package org.initwatch.watch;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Times how long the processes of a tree have made no progress. */
final class Idleness {
  private static final long SHORTEST_GAP = 200_000_000;
  private static final long FREEZE = 5_000_000_000L;
  private static final int SAMPLES = 10;

  private final Patrol patrol;
  private final boolean mayKill;
  private final long gap;
  private final long shortestLimit;
  private final Map<Integer, Long> progressedAt = new LinkedHashMap<>();
  private long sampledAt = System.nanoTime();
  private long anyProgressedAt = sampledAt;

  Idleness(Patrol patrol, @Nullable Duration stallAfter) {
    this.patrol = patrol;
    mayKill = stallAfter != null;
    shortestLimit =
        (stallAfter == null || stallAfter.compareTo(Suspicions.AFTER) > 0
                ? Suspicions.AFTER
                : stallAfter)
            .toNanos();
    gap = Math.max(SHORTEST_GAP, shortestLimit / SAMPLES);
  }

  boolean isDue() {
    return System.nanoTime() - sampledAt >= gap;
  }

  void sample(List<Integer> pids) {
    // A scheduler's suspension stops the watcher too, and is no fault of the program's.
    boolean wasFrozen = System.nanoTime() - sampledAt > gap + FREEZE;
    sampledAt = System.nanoTime();
    progressedAt.keySet().retainAll(new HashSet<>(pids));
    for (int pid : pids) {
      // A loop that starts a short sleep again and again makes no progress, so a process that is
      // new counts only once it has been seen at work.
      boolean isNew = progressedAt.putIfAbsent(pid, sampledAt) == null;
      boolean works = patrol.hasProgressed(pid, mayKill && isNearALimit(pid));
      if (!isNew
          && (works || wasFrozen || (isNearALimit(pid) && patrol.hasProgressedOutside(pid)))) {
        progressedAt.put(pid, sampledAt);
        anyProgressedAt = sampledAt;
      }
    }
  }

  private boolean isNearALimit(int pid) {
    return stillFor(pid) > shortestLimit / 2 && (mayKill || stillFor(pid) < 2 * shortestLimit);
  }

  /** In nanoseconds, up to the last sample. */
  long stillFor(int pid) {
    return sampledAt - progressedAt.getOrDefault(pid, sampledAt);
  }

  /** The same for all of them together. */
  long allStillFor() {
    return Math.min(
        sampledAt - anyProgressedAt,
        progressedAt.keySet().stream().mapToLong(this::stillFor).max().orElse(0) - gap);
  }
}
