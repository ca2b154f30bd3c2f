package org.initwatch.runtime.cpython;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.Memory;
import org.initwatch.runtime.Stacks;

/**
 * The little that can be told of a Python whose structures are not known: who waits for the GIL.
 */
final class UnknownPython {
  private static final int THREAD_STATE_BYTES = 256;

  private UnknownPython() {}

  static List<ThreadSample> describe(
      Memory memory, PythonBinary binary, List<ThreadSample> threads) {
    return threads.stream()
        .map(
            thread -> {
              Wait wait = thread.waiting();
              if (wait.state() == Wait.State.EXTERNAL
                  && Long.compareUnsigned(wait.address() - binary.runtime(), binary.runtimeBytes())
                      < 0) {
                return Gil.around(memory, wait.address())
                    .flatMap(gil -> waitFor(gil, memory, thread, threads))
                    .map(thread::with)
                    .orElse(thread);
              }
              boolean interruptible =
                  wait.resource() == Resource.SEMAPHORE
                      && Stacks.waitingModule(thread.frames()).equals(binary.object().path())
                      && PythonSurvey.givesWayToSignals(thread, threads);
              return interruptible
                  ? thread.with(Wait.of(Wait.State.PAUSED, "a Python lock"))
                  : thread;
            })
        .toList();
  }

  private static Optional<Wait> waitFor(
      Gil gil, Memory memory, ThreadSample waiter, List<ThreadSample> threads) {
    List<ThreadSample> owners =
        threads.stream()
            .filter(
                thread ->
                    thread.holds().stream().anyMatch(hold -> hold.address() == gil.condition()))
            .toList();
    if (owners.isEmpty()) {
      ByteBuffer state = memory.upTo(gil.holder(), THREAD_STATE_BYTES);
      owners = threads.stream().filter(thread -> names(state, thread.tid())).toList();
    }
    return owners.size() == 1 && owners.get(0).tid() != waiter.tid()
        ? Optional.of(gil.waitFor(owners.get(0)))
        : Optional.empty();
  }

  // From Python 3.11 a thread state has the kernel's id, just after the pthread_t.
  private static boolean names(ByteBuffer state, int tid) {
    return IntStream.range(1, state.limit() / 8)
        .anyMatch(i -> state.getLong(8 * i) == tid && state.getLong(8 * i - 8) > 1L << 32);
  }
}
