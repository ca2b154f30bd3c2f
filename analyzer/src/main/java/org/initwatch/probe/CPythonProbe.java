package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.initwatch.elf.ElfFile;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Signals;
import org.initwatch.model.Stacks;
import org.jspecify.annotations.Nullable;

/** CPython's GIL, which is waited for in a timed wait that repeats for ever. */
final class CPythonProbe implements RuntimeProbe {
  // Places in struct _gil_runtime_state, counted back from its condition variable.
  private static final int BACK_TO_INTERVAL = 32;
  private static final int BACK_TO_HOLDER = 24;
  private static final int BACK_TO_LOCKED = 16;
  private static final int THREAD_STATE_BYTES = 256;

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    LoadedObject python = interpreter(process);
    ElfFile.Symbol runtime = python == null ? null : python.elf().exported("_PyRuntime");
    if (python == null || runtime == null) {
      return threads;
    }
    long start = python.base() + runtime.address();
    return threads.stream()
        .map(
            thread -> {
              Wait wait = thread.waiting();
              if (wait.state() == Wait.State.EXTERNAL
                  && Long.compareUnsigned(wait.address() - start, runtime.size()) < 0) {
                return waitForGil(process.memory(), thread, threads);
              }
              // Python's own locks give way to signal handlers written in Python, and to Ctrl-C.
              boolean interruptible =
                  wait.resource() == Resource.SEMAPHORE
                      && Stacks.waitingModule(thread.frames()).equals(python.path())
                      && !Stacks.isCalledByLoader(thread.frames())
                      && thread.tid() == threads.get(0).tid();
              return interruptible
                  ? thread.with(Wait.of(Wait.State.PAUSED, "a Python lock"))
                  : thread;
            })
        .toList();
  }

  @Override
  public OwnSignals ownSignals(ProbedProcess process, List<ThreadSample> threads) {
    LoadedObject python = interpreter(process);
    if (python == null) {
      return OwnSignals.NONE;
    }
    // A handler in Python runs only once the main thread is back in the interpreter. Those for
    // faults are faulthandler's.
    boolean runsHandlers = threads.get(0).waiting().state() == Wait.State.PAUSED;
    return new OwnSignals(
        Signals.those(
            Signals.FAULTS | (runsHandlers ? 0 : Signals.TERMINATION),
            signal -> List.of("", python.path()).contains(process.handlerModule(signal))),
        0);
  }

  private static @Nullable LoadedObject interpreter(ProbedProcess process) {
    LoadedObject library = process.object(name -> name.startsWith("libpython3"));
    return library != null ? library : process.object(name -> name.startsWith("python"));
  }

  private static ThreadSample waitForGil(
      Memory memory, ThreadSample waiter, List<ThreadSample> threads) {
    // Where the futex lies in a condition variable depends on glibc's version.
    long futex = waiter.waiting().address() & ~7L;
    for (long condition = futex - 40; condition <= futex; condition += 8) {
      long interval = memory.word(condition - BACK_TO_INTERVAL);
      long holder = memory.word(condition - BACK_TO_HOLDER);
      if (interval > 0
          && interval < 1L << 32
          && holder > 1 << 16
          && memory.word(condition - BACK_TO_LOCKED) == 1) {
        long gil = condition;
        List<Integer> owners =
            threads.stream()
                .filter(thread -> thread.holds().stream().anyMatch(hold -> hold.address() == gil))
                .map(ThreadSample::tid)
                .toList();
        owners =
            owners.isEmpty()
                ? threadIdsIn(memory.bytes(holder, THREAD_STATE_BYTES), threads)
                : owners;
        if (owners.size() == 1 && owners.get(0) != waiter.tid()) {
          return waiter.with(new Wait(Wait.State.BLOCKED, Resource.GIL, gil, owners, ""));
        }
      }
    }
    return waiter;
  }

  // From Python 3.11 a thread state has the kernel's id, just after the pthread_t.
  private static List<Integer> threadIdsIn(ByteBuffer state, List<ThreadSample> threads) {
    return threads.stream()
        .map(ThreadSample::tid)
        .filter(
            tid ->
                IntStream.range(1, THREAD_STATE_BYTES / 8)
                    .anyMatch(
                        i -> state.getLong(8 * i) == tid && state.getLong(8 * i - 8) > 1L << 32))
        .toList();
  }
}
