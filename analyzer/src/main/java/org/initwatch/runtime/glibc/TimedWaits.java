package org.initwatch.runtime.glibc;

import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.Memory;
import org.initwatch.process.UnreadableMemoryException;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Runtimes;

/** Names the owner that a lock or join with a time limit waits for. Such a wait is never stuck. */
final class TimedWaits implements RuntimeProbe {
  private static final Pattern LOCK =
      Pattern.compile("pthread_mutex_(timed|clock)lock|mtx_timedlock");
  private static final Pattern JOIN = Pattern.compile("pthread_(timed|clock)join_np");

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    return process.isForReport()
        ? threads.stream().map(thread -> describe(process, thread, threads)).toList()
        : threads;
  }

  private static ThreadSample describe(
      ProbedProcess process, ThreadSample thread, List<ThreadSample> threads) {
    long word = thread.waiting().address();
    if (thread.waiting().state() != Wait.State.EXTERNAL
        || thread.waiting().resource() != Resource.FUTEX
        || word == 0) {
      return thread;
    }
    String call =
        thread.frames().stream()
            .filter(frame -> !Runtimes.isSupportLibrary(frame.module()))
            .map(Frame::callee)
            .findFirst()
            .orElse("");
    boolean joins = JOIN.matcher(call).matches();
    int owner = joins || LOCK.matcher(call).matches() ? ownerOf(process, word, joins) : 0;
    return threads.stream().anyMatch(other -> other.tid() == owner)
        ? thread.with(
            new Wait(
                Wait.State.EXTERNAL,
                joins ? Resource.THREAD : Resource.MUTEX,
                word,
                List.of(owner),
                joins ? "" : process.variableAt(word)))
        : thread;
  }

  private static int ownerOf(ProbedProcess process, long word, boolean joins) {
    Memory memory = process.memory();
    try {
      return joins
          ? ThreadBlocks.on(process.architecture()).ownerOf(memory, word)
          : memory.integer(word + Mutex.OWNER);
    } catch (UnreadableMemoryException gone) {
      return 0;
    }
  }
}
