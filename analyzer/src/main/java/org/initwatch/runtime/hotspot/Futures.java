package org.initwatch.runtime.hotspot;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the thread whose task is to complete a {@code CompletableFuture}. */
final class Futures {
  private static final String FUTURE = "java.util.concurrent.CompletableFuture";
  private static final int STAGE_LIMIT = 256;

  /** Stages that run only once the future that they depend on is complete. */
  private static final Pattern NEEDS_SOURCE =
      Pattern.compile(Pattern.quote(FUTURE) + "\\$(Uni|Bi)\\w+");

  private final Jvm jvm;
  private final Heap heap;

  Futures(Jvm jvm) {
    this.jvm = jvm;
    this.heap = jvm.heap;
  }

  /** For the blocker of a parked thread. A task in compiled code does not show its future. */
  List<Integer> runnersFor(long blocker) {
    return !heap.className(blocker).equals(FUTURE + "$Signaller")
        ? List.of()
        : jvm.threads.stream()
            .filter(
                thread ->
                    thread.stack().frames().stream()
                        .anyMatch(frame -> runsTask(frame) && wakes(frame.secondLocal(), blocker)))
            .map(JavaThread::tid)
            .toList();
  }

  // There the future is the first variable, and has been set wherever another method is called.
  private static boolean runsTask(JavaFrame frame) {
    return frame.bytecode() > 0
        && (frame.method().is(FUTURE + "$AsyncSupply", "run")
            || frame.method().is(FUTURE + "$AsyncRun", "run"));
  }

  /** Whether only this future's completion leads to the waiter, with no time limit on the way. */
  private boolean wakes(long first, long blocker) {
    Deque<Long> futures = new ArrayDeque<>(List.of(first));
    boolean found = false;
    for (int seen = 0; !futures.isEmpty(); ) {
      for (long stage = heap.reference(futures.remove(), "stack");
          stage != 0;
          stage = heap.reference(stage, "next")) {
        if (++seen > STAGE_LIMIT
            || heap.className(heap.reference(stage, "fn")).endsWith("Canceller")) {
          return false;
        }
        found |= stage == blocker;
        if (NEEDS_SOURCE.matcher(heap.className(stage)).matches()) {
          futures.add(heap.reference(stage, "dep"));
        }
      }
    }
    return found;
  }
}
