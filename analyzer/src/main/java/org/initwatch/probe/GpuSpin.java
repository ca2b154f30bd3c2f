package org.initwatch.probe;

import java.util.List;
import java.util.stream.LongStream;
import org.initwatch.event.Frame;
import org.initwatch.process.Mappings;
import org.initwatch.process.Unwinder;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a running thread spins in a GPU's driver. Such a loop keeps the time on its
 * stack, and so never repeats as a {@link Spinner}'s does; but it changes only the driver's frames.
 */
final class GpuSpin {
  /** A frame's return address lies within this many bytes above its variables. */
  private static final int FRAME_BYTES = 2048;

  private static final long FIRST_REST = 4_000_000_000L;

  private final int tid;
  private final int ownId;
  private final Stillness stillness = new Stillness();
  private @Nullable StackCopy last;
  private List<Frame> frames = List.of();
  private boolean isLikely = true;
  private long restsSince;
  private long rest;

  GpuSpin(int tid, int ownId) {
    this.tid = tid;
    this.ownId = ownId;
  }

  /** Its stack if it is in one lasting call of the driver's; otherwise empty. Once in each look. */
  List<Frame> stack(ProbedProcess process) {
    ThreadSigns signs = new ThreadSigns(process, tid, ownId);
    StackCopy before = last;
    StackCopy now = signs.copyStack();
    last = now;
    if (before == null || now == null) {
      frames = List.of();
      isLikely = now != null;
      return frames;
    }
    long change = now.highestChangeSince(before);
    if (change < returnSlotOfDriverCall()) {
      return frames;
    }
    frames = List.of();
    boolean isRested = signs.nanoTime() - restsSince >= rest || rest == 0;
    LongStream candidates =
        change == 0
            ? now.wordsFrom(now.start(), Integer.MAX_VALUE)
            : now.wordsFrom(change, FRAME_BYTES);
    isLikely = isRested && candidates.anyMatch(word -> isInDriver(process, word));
    stillness.observe(signs);
    if (isLikely && stillness.hasLasted(true)) {
      sample(process, signs);
    }
    return List.of(); // The next look shows whether the call lasts.
  }

  private void sample(ProbedProcess process, ThreadSigns signs) {
    List<Frame> stack =
        process
            .view()
            .tracer()
            .whileStopped(
                tid,
                () -> stillness.isOutsideCallsNow(signs),
                stop -> new Unwinder(process).unwind(stop.registers()));
    if (stack != null) {
      stillness.forgiveStop(signs);
      frames = stack;
      // A thread that is at work is stopped less and less often.
      restsSince = signs.nanoTime();
      rest = Math.max(FIRST_REST, 2 * rest);
    }
  }

  /** Zero if the sampled stack is in no such call. */
  private long returnSlotOfDriverCall() {
    List<Stacks.Segment> segments = Stacks.segments(frames);
    int caller = segments.isEmpty() ? 0 : segments.get(0).outermost() + 1;
    return caller > 0 && caller < frames.size() && Runtimes.isGpuDriver(segments.get(0).module())
        ? frames.get(caller).stack() - Long.BYTES
        : 0;
  }

  private static boolean isInDriver(ProbedProcess process, long word) {
    Mappings.Mapping code =
        process.mappings().at(process.architecture().withoutSignature(process, word));
    return code != null && code.isExecutable() && Runtimes.isGpuDriver(code.pathWhenMapped());
  }

  /** Whether the next looks are likely to find such a spin. */
  boolean isLikely() {
    return isLikely;
  }
}
