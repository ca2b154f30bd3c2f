package org.initwatch.probe;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.initwatch.event.Activity;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.ThreadHistory;
import org.initwatch.process.GpuLoad;
import org.initwatch.process.Memory;
import org.initwatch.process.ProcessView;
import org.initwatch.process.ShimState;
import org.initwatch.process.Sleeps;
import org.initwatch.process.Surroundings;
import org.initwatch.process.SystemCall;
import org.initwatch.process.Work;
import org.jspecify.annotations.Nullable;

/** Tells work from heartbeats and polling, by the kernel's counters. In doubt it is work. */
final class Progress {
  /** Computing is using one part in this many of a CPU. */
  private static final int THREAD_SHARE = 20;

  private static final int PROCESS_SHARE = 5;
  private static final long TICK = 10_000_000;

  // What a thread that nobody waits for, or one that naps, must do in a second to count.
  private static final int BYTES_A_SECOND = 16 << 10;
  private static final int WAKE_UPS_A_SECOND = 10;

  /** A loop that polls between naps uses less than this for each. */
  private static final long NANOS_A_POLL = 50_000;

  private static final int POLLS_AT_LEAST = 100;
  private static final int SLEEPS_OF_A_STOP = 4;

  private final ProcessView view;
  private Set<Integer> unbroken = Set.of();
  private Set<Integer> besideIdleGpu = Set.of();
  private Map<Integer, Mark> marks = Map.of();
  private Work total = Work.NONE;
  private long time;
  private long networkBytes;
  private long networkTime;

  /**
   * A thread at one moment.
   *
   * @param limit that of its sleep; zero if it has none that can be told, or is awake
   * @param wokeAfter it last woke no earlier than this
   */
  private record Mark(
      int ownId,
      long runMark,
      Work work,
      boolean isAwake,
      @Nullable SystemCall sleep,
      long limit,
      int yields,
      long wokeAfter) {}

  Progress(ProcessView view) {
    this.view = view;
  }

  /** Whether its GPU or its sockets are at work, which no thread's counter shows. It costs more. */
  boolean sampleOutside() {
    Surroundings around = view.surroundings();
    long now = view.nanoTime();
    long bytes = around.networkBytes();
    boolean transfers =
        networkTime != 0
            && Math.abs(bytes - networkBytes) * 1e9 > (double) BYTES_A_SECOND * (now - networkTime);
    networkBytes = bytes;
    networkTime = now;
    return transfers || around.gpuLoad().mayBeBusy();
  }

  /**
   * Since the last call. The first says yes.
   *
   * @param isThorough whether to read threads that have not run, too: they may be awake, and
   *     starved
   */
  boolean sample(Foreground foreground, @Nullable ProcessImage image, boolean isThorough) {
    if (view.status(view.pid()).hasEnded() && view.threads().size() <= 1) {
      return false;
    }
    Map<Integer, Mark> before = marks;
    long start = time;
    time = view.nanoTime();
    Work earlier = total;
    total = view.work();
    Work rest = total.less(earlier);
    marks = mark(image, start, isThorough);
    long nanos = time - start;
    long userNanos = 0;
    boolean works = before.isEmpty();
    boolean isFirst = true;
    Set<Integer> runners = new HashSet<>();
    for (Map.Entry<Integer, Mark> thread : marks.entrySet()) {
      Mark now = thread.getValue();
      Mark then = before.get(thread.getKey());
      if (then != null) {
        Work done = now.work.less(then.work);
        boolean isAwaited =
            foreground.awaited().isEmpty() ? isFirst : foreground.awaited().contains(now.ownId);
        rest = rest.less(done);
        if (now.isAwake
            && then.isAwake
            && done.sleeps() <= SLEEPS_OF_A_STOP
            && done.bytesRead() + done.bytesWritten() == 0) {
          runners.add(now.ownId);
        }
        if (!foreground.spinning().contains(now.ownId)
            && !(foreground.awaitingGpu().contains(now.ownId) && onlyPolls(done))
            && !retries(now, then, done, image)) {
          userNanos += done.userNanos();
          works |=
              computes(done, nanos)
                  || (now.isAwake && then.isAwake)
                  || transfers(done, isAwaited, then, nanos)
                  || isWoken(done, isAwaited, then, nanos);
        }
      }
      isFirst = false;
    }
    noteRunners(runners);
    // The rest is of threads and children that have come or gone.
    return works
        || userNanos > Math.max(2 * TICK, nanos / PROCESS_SHARE)
        || computes(rest, nanos)
        || rest.bytesWritten() > 0;
  }

  /** The threads that have run through the last two samples, if the process's GPU is idle. */
  Set<Integer> besideIdleGpu() {
    return besideIdleGpu;
  }

  private void noteRunners(Set<Integer> runners) {
    Set<Integer> lasting = runners.stream().filter(unbroken::contains).collect(Collectors.toSet());
    besideIdleGpu =
        !lasting.isEmpty() && view.surroundings().gpuLoad() == GpuLoad.IDLE ? lasting : Set.of();
    unbroken = runners;
  }

  private static boolean onlyPolls(Work done) {
    return done.sleeps() > POLLS_AT_LEAST
        && done.cpuNanos() < done.sleeps() * NANOS_A_POLL
        && done.bytesWritten() == 0;
  }

  private Map<Integer, Mark> mark(@Nullable ProcessImage image, long last, boolean isThorough) {
    Map<Integer, Mark> found = new LinkedHashMap<>();
    List<Integer> threads = view.threads();
    try (ProcessView.Contents contents =
        threads.isEmpty() ? null : view.open(threads.get(threads.size() - 1))) {
      for (int tid : contents == null ? List.<Integer>of() : threads) {
        long runMark = isThorough ? 0 : view.runMark(tid);
        found.put(tid, mark(tid, runMark, Objects.requireNonNull(contents).memory(), image, last));
      }
    }
    return found;
  }

  private Mark mark(int tid, long runMark, Memory memory, @Nullable ProcessImage image, long last) {
    Mark then = marks.get(tid);
    // Most threads of a large process have not run, and each file of /proc costs a system call.
    if (then != null && then.sleep != null && runMark != 0 && runMark == then.runMark) {
      return new Mark(
          then.ownId,
          runMark,
          then.work,
          false,
          then.sleep,
          limitOf(then.sleep, memory),
          then.yields,
          then.wokeAfter);
    }
    Work work = view.work(tid);
    int ownId = then == null ? view.status(tid).ownId() : then.ownId;
    SystemCall call = view.systemCall(tid);
    ThreadHistory history = image == null ? null : image.thread(ownId);
    long state = history == null ? 0 : history.stateAddress();
    return new Mark(
        ownId,
        runMark,
        work,
        call == null && !view.status(tid).hasEnded(),
        call,
        limitOf(call, memory),
        memory
            .tryBytes(state + ShimState.YIELD_COUNT_OFFSET, Integer.BYTES)
            .map(bytes -> bytes.getInt(0))
            .orElse(0),
        then == null ? time : work.sleeps() != then.work.sleeps() ? last : then.wokeAfter);
  }

  private long limitOf(@Nullable SystemCall call, Memory memory) {
    String name = nameOf(call);
    return call == null || name.isEmpty() || Sleeps.isNap(name, call)
        ? 0
        : Sleeps.limitOf(name, call, memory, time);
  }

  private String nameOf(@Nullable SystemCall call) {
    return call == null ? "" : Objects.requireNonNullElse(view.architecture().nameOf(call), "");
  }

  private static boolean computes(Work done, long nanos) {
    return done.cpuNanos() > Math.max(2 * TICK, nanos / THREAD_SHARE) || done.diskFaults() > 0;
  }

  // Calls that move no data may be work too, as in a walk of folders, but not in these places.
  private static boolean retries(Mark now, Mark then, Work done, @Nullable ProcessImage image) {
    boolean isInKernel =
        4 * done.systemNanos() > done.cpuNanos()
            && done.faults() + done.bytesRead() + done.bytesWritten() == 0;
    return isInKernel
        && (now.yields != then.yields
            || (image != null
                && image.openSpans(now.ownId).stream()
                    .anyMatch(
                        span ->
                            span.activity() == Activity.CONSTRUCTOR
                                || span.activity().isToolStart())));
  }

  // A poll reads a little, and a heartbeat writes a little.
  private static boolean transfers(Work done, boolean isAwaited, Mark then, long nanos) {
    return (isAwaited
            && done.bytesWritten() + (then.limit == Sleeps.FOR_EVER ? done.bytesRead() : 0) > 0)
        || (done.bytesRead() + done.bytesWritten()) * 1e9 > (double) BYTES_A_SECOND * nanos;
  }

  // No counter has the bytes of send and recv, but they end a wait before its time.
  private boolean isWoken(Work done, boolean isAwaited, Mark then, long nanos) {
    if (done.sleeps() <= 0 || then.limit == 0 || nameOf(then.sleep).startsWith("wait")) {
      return false;
    }
    double timeouts = (time - then.wokeAfter) / (double) then.limit;
    double early = done.sleeps() - 2 * timeouts;
    return isAwaited
        ? early > 0
        : !nameOf(then.sleep).equals("futex") && early * 1e9 > (double) WAKE_UPS_A_SECOND * nanos;
  }
}
