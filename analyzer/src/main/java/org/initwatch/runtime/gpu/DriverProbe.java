package org.initwatch.runtime.gpu;

import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.initwatch.event.Clue;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.process.GpuLoad;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/**
 * Finds the threads that wait for a GPU, and the driver's thread that runs a callback. Stacks do
 * not tell which queue either belongs to, so none of this is ever proof.
 */
public abstract class DriverProbe implements RuntimeProbe {
  private static final Pattern COLLECTIVES = Naming.libraries("libnccl|librccl");

  private final Pattern library;
  private final String callbackThread;

  /** {@code library} starts the thread that runs callbacks, which reports call by that name. */
  protected DriverProbe(Pattern library, String callbackThread) {
    this.library = library;
    this.callbackThread = callbackThread;
  }

  /** Whether the driver has called this code for its own ends. */
  protected abstract boolean isDriversOwn(List<Frame> frames, Stacks.Segment segment);

  /** What a thread waits for in this call of it from outside; null if that is not the GPU. */
  protected abstract @Nullable Resource awaitedIn(
      ProbedProcess process, ThreadSample thread, String function);

  /** Adds the clues of one driver about a thread that waits for the GPU. */
  protected void explain(ProbedProcess process, int tid, GpuLoad load) {}

  @Override
  public final List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    if (process.mappings().all().stream()
        .noneMatch(mapping -> mapping.isExecutable() && isDriver(mapping.pathWhenMapped()))) {
      return threads;
    }
    List<ThreadSample> refined = threads.stream().map(thread -> describe(process, thread)).toList();
    if (process.isForReport()) {
      noteLoad(process, threads, refined);
    }
    return refined;
  }

  protected final boolean isDriver(String path) {
    return library.matcher(Names.fileName(path)).matches();
  }

  private ThreadSample describe(ProbedProcess process, ThreadSample thread) {
    List<Frame> frames = thread.frames();
    List<Stacks.Segment> segments = Stacks.segments(frames);
    int inside =
        (int) segments.stream().takeWhile(segment -> isDriversOwn(frames, segment)).count();
    boolean isDriversThread =
        !segments.isEmpty()
            && isDriver(segments.get(segments.size() - 1).module())
            && Runtimes.isSupportLibrary(frames.get(frames.size() - 1).module());
    if (isDriversThread && inside == segments.size()) {
      return thread.waiting().state() == Wait.State.EXTERNAL
          ? thread.with(new Wait(Wait.State.EXTERNAL, GpuRuntime.NEWS, 0, List.of(), ""))
          : thread;
    }
    ThreadSample described = thread;
    for (int i = inside - 1; i >= 0 && isUnclaimed(described.waiting()); i--) {
      Resource awaited = awaitedIn(process, thread, Stacks.entryName(frames, segments.get(i)));
      described = awaited == null ? thread : thread.with(waitFor(awaited, thread.waiting()));
    }
    if (isDriversThread && process.isForReport()) {
      process.noteClue(Clue.of(Clue.Kind.IN_CALLBACK, thread.tid(), 0, ""));
      return described.withName(callbackThread);
    }
    return described;
  }

  private static boolean isUnclaimed(Wait wait) {
    return wait.owners().isEmpty()
        && wait.state() != Wait.State.STOPPED
        && Set.of(
                Resource.Kind.NONE,
                Resource.Kind.FLAG,
                Resource.Kind.CONDITION,
                Resource.Kind.WAKE_UP)
            .contains(wait.resource().kind());
  }

  private static Wait waitFor(Resource awaited, Wait seen) {
    boolean sleeps = seen.state() == Wait.State.BLOCKED || seen.state() == Wait.State.EXTERNAL;
    return new Wait(sleeps ? Wait.State.EXTERNAL : Wait.State.POLLING, awaited, 0, List.of(), "");
  }

  private void noteLoad(
      ProbedProcess process, List<ThreadSample> given, List<ThreadSample> threads) {
    List<ThreadSample> waiters =
        threads.stream()
            .filter(thread -> thread.waiting().isForGpu() && !given.contains(thread))
            .toList();
    GpuLoad load = waiters.isEmpty() ? GpuLoad.NONE : process.view().surroundings().gpuLoad();
    for (ThreadSample waiter : waiters) {
      if (load == GpuLoad.BUSY) {
        process.noteClue(Clue.of(Clue.Kind.GPU_BUSY, waiter.tid(), 0, collectivesIn(threads)));
      } else if (load == GpuLoad.IDLE) {
        process.noteClue(Clue.of(Clue.Kind.GPU_IDLE, waiter.tid(), 0, ""));
      }
      explain(process, waiter.tid(), load);
    }
  }

  // PyTorch always loads NCCL, but that has threads only once it has a communicator.
  private static String collectivesIn(List<ThreadSample> threads) {
    return threads.stream()
        .flatMap(thread -> thread.frames().stream())
        .map(frame -> Names.fileName(frame.module()))
        .filter(name -> COLLECTIVES.matcher(name).matches())
        .findFirst()
        .orElse("");
  }
}
