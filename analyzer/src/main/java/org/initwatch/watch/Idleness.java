package org.initwatch.watch;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Times how long the processes of a tree have made no progress. */
final class Idleness {
  private static final long SHORTEST_GAP = 200_000_000;
  private static final long LONGEST_GAP = 3_000_000_000L;
  private static final int SAMPLES = 10;

  private final Patrol patrol;
  private final long gap;
  private final long shortestLimit;
  private final Map<Integer, Long> progressedAt = new LinkedHashMap<>();
  private long sampledAt = System.nanoTime();
  private long anyProgressedAt = sampledAt;

  /** For limits of at least this many nanoseconds. */
  Idleness(Patrol patrol, long shortestLimit) {
    this.patrol = patrol;
    this.shortestLimit = shortestLimit;
    gap = Math.max(SHORTEST_GAP, Math.min(LONGEST_GAP, shortestLimit / SAMPLES));
  }

  boolean isDue() {
    return System.nanoTime() - sampledAt >= gap;
  }

  void sample(List<Integer> pids) {
    sampledAt = System.nanoTime();
    progressedAt.keySet().retainAll(new HashSet<>(pids));
    for (int pid : pids) {
      // A loop that starts a short sleep again and again makes no progress, so a process that is
      // new counts only once it has been seen at work.
      boolean isNew = progressedAt.putIfAbsent(pid, sampledAt) == null;
      boolean works = patrol.hasProgressed(pid);
      if (!isNew && (works || (stillFor(pid) > shortestLimit / 2 && patrol.mayUseBusyGpu(pid)))) {
        progressedAt.put(pid, sampledAt);
        anyProgressedAt = sampledAt;
      }
    }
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
