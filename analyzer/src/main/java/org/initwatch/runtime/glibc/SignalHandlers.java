package org.initwatch.runtime.glibc;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Clue;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.ThreadStatus;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/**
 * Finds the threads that are inside a signal handler, and those that have come back into malloc.
 */
final class SignalHandlers implements RuntimeProbe {
  static final Resource ALLOCATOR_LOCK = Resource.of("MALLOC_LOCK", Resource.Kind.LOCK);

  private static final Pattern ALLOCATOR =
      Pattern.compile(
          "(__libc_)?(malloc|calloc|realloc|c?free|(posix_)?memalign|aligned_alloc|malloc_(trim|stats|info)|mallinfo2?|fork)");

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    return threads.stream()
        .map(
            thread ->
                Stacks.isInSignalHandler(thread.frames())
                    ? describe(process, thread, threads)
                    : thread)
        .toList();
  }

  private static ThreadSample describe(
      ProbedProcess process, ThreadSample thread, List<ThreadSample> threads) {
    List<Frame> frames = thread.frames();
    List<Frame> handler = frames.stream().takeWhile(frame -> !frame.isSignalFrame()).toList();
    List<Frame> interrupted = frames.subList(handler.size() + 1, frames.size());
    if (process.isForReport()) {
      process.noteClue(
          new Clue(
              Clue.Kind.HANDLER,
              thread.tid(),
              0,
              signalOf(process, thread, handler),
              callMadeBy(interrupted),
              ""));
    }
    Wait wait = thread.waiting();
    boolean wantsArena =
        wait.state() == Wait.State.BLOCKED
            && wait.resource() == Resource.MUTEX
            && wait.owners().isEmpty()
            && depthInAllocator(handler) >= 0;
    return wantsArena && hasArena(interrupted, wait, threads)
        ? thread
            .with(
                new Wait(
                    Wait.State.BLOCKED, ALLOCATOR_LOCK, wait.address(), List.of(thread.tid()), ""))
            .holding(new Hold(ALLOCATOR_LOCK, wait.address(), 0, siteIn(process, interrupted)))
        : thread;
  }

  private static long siteIn(ProbedProcess process, List<Frame> frames) {
    Frame caller =
        frames.stream()
            .filter(frame -> !Runtimes.isSupportLibrary(frame.module()))
            .findFirst()
            .orElse(null);
    LoadedObject object = caller == null ? null : process.objectOf(caller);
    return caller == null || object == null ? 0 : object.base() + caller.offset();
  }

  // The lock names no owner. It is this thread's if no other is in the allocator. Where one's stack
  // is not known, this one must be well inside, in what malloc calls only under the lock.
  private static boolean hasArena(List<Frame> interrupted, Wait wait, List<ThreadSample> threads) {
    int depth = depthInAllocator(interrupted);
    return depth >= 0
        && !interrupted.get(0).function().contains("lll_lock_wait")
        && threads.stream()
            .filter(other -> other.waiting().address() != wait.address())
            .allMatch(
                other -> other.frames().isEmpty() ? depth > 0 : !mayBeInAllocator(other.frames()));
  }

  // Under a handler or a stream's own function, too.
  private static boolean mayBeInAllocator(List<Frame> frames) {
    return frames.stream()
        .anyMatch(
            frame ->
                ALLOCATOR
                    .matcher(
                        Runtimes.isSupportLibrary(frame.module())
                            ? frame.function()
                            : frame.callee())
                    .matches());
  }

  /** How many frames lie inside the allocator's entry, in the C library; -1 if it is not there. */
  private static int depthInAllocator(List<Frame> frames) {
    for (int i = 0; i < frames.size(); i++) {
      Frame frame = frames.get(i);
      if (!Runtimes.isSupportLibrary(frame.module())) {
        return i > 0 && ALLOCATOR.matcher(frame.callee()).matches() ? i - 1 : -1;
      } else if (ALLOCATOR.matcher(frame.function()).matches()) {
        return i;
      }
    }
    return -1;
  }

  private static String callMadeBy(List<Frame> frames) {
    int depth = depthInAllocator(frames);
    String entry = depth < 0 ? "" : frames.get(depth).function();
    return ALLOCATOR.matcher(entry).matches()
        ? entry
        : depth < 0 ? Stacks.waitingFunction(frames) : frames.get(depth + 1).callee();
  }

  // The kernel blocks a signal while its handler runs, unless told not to. Zero if not known.
  private static int signalOf(ProbedProcess process, ThreadSample thread, List<Frame> handler) {
    ThreadStatus status = process.statusOf(thread.tid());
    long blocked = status == null ? 0 : status.blockedSignals();
    Frame entry = handler.isEmpty() ? null : handler.get(handler.size() - 1);
    LoadedObject object = entry == null ? null : process.objectOf(entry);
    long handled =
        entry == null || object == null
            ? 0
            : Signals.those(
                Signals.ALL,
                signal ->
                    process.shimTables().handlerOf(signal)
                        == object.base() + entry.functionOffset());
    return LongStream.of(
            handled & blocked,
            handled,
            blocked,
            blocked & (status == null ? 0 : status.caughtSignals()))
        .filter(signals -> Long.bitCount(signals) == 1)
        .mapToInt(signals -> Long.numberOfTrailingZeros(signals) + 1)
        .findFirst()
        .orElse(0);
  }
}
