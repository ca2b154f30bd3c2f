package org.initwatch.runtime.cpython;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.Memory;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** CPython's GIL, which is waited for in a timed wait that repeats for ever. */
final class CPythonProbe implements RuntimeProbe {
  // Places in struct _gil_runtime_state, up to its condition variable.
  private static final int INTERVAL = 0;
  private static final int HOLDER = 8;
  private static final int LOCKED = 16;
  private static final int STATE_BYTES = 32;
  private static final int THREAD_STATE_BYTES = 256;

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    LoadedObject python = interpreter(process);
    ElfFile.Symbol runtime = python == null ? null : python.elf().exported("_PyRuntime");
    if (python == null || runtime == null) {
      return threads;
    }
    long start = process.addressOfVariable(python, "_PyRuntime");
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
      ByteBuffer state = memory.tryBytes(condition - STATE_BYTES, STATE_BYTES).orElse(null);
      if (state != null && isLockedGil(state)) {
        long gil = condition;
        List<Integer> owners =
            threads.stream()
                .filter(thread -> thread.holds().stream().anyMatch(hold -> hold.address() == gil))
                .map(ThreadSample::tid)
                .toList();
        owners =
            owners.isEmpty()
                ? threadIdsIn(memory.upTo(state.getLong(HOLDER), THREAD_STATE_BYTES), threads)
                : owners;
        if (owners.size() == 1 && owners.get(0) != waiter.tid()) {
          return waiter.with(new Wait(Wait.State.BLOCKED, CPythonRuntime.GIL, gil, owners, ""));
        }
      }
    }
    return waiter;
  }

  private static boolean isLockedGil(ByteBuffer state) {
    long interval = state.getLong(INTERVAL);
    return interval > 0
        && interval < 1L << 32
        && state.getLong(HOLDER) > 1 << 16
        && state.getLong(LOCKED) == 1;
  }

  // From Python 3.11 a thread state has the kernel's id, just after the pthread_t.
  private static List<Integer> threadIdsIn(ByteBuffer state, List<ThreadSample> threads) {
    return threads.stream()
        .map(ThreadSample::tid)
        .filter(
            tid ->
                IntStream.range(1, state.limit() / 8)
                    .anyMatch(
                        i -> state.getLong(8 * i) == tid && state.getLong(8 * i - 8) > 1L << 32))
        .toList();
  }
}
