package org.initwatch.probe;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;

/** Follows one process's threads from look to look, to tell which stay in one wait, and where. */
final class SleepingThreads {
  private static final int NAP_RETRIES = 10;
  private static final long RESLEEP_NANOS = 200_000_000;

  /** A lock's futex, or a joined thread's, lies this near to the address that the shim noted. */
  private static final int OBJECT_BYTES = 4096;

  private final int pid;
  private final Tracer tracer;
  private final Map<Integer, CachedStack> stacks = new HashMap<>();
  private Map<Integer, Sighting> previous = Map.of();
  private Map<Integer, ShimState> previousStates = Map.of();

  private record CachedStack(Sighting sighting, List<Frame> frames) {}

  SleepingThreads(int pid, Tracer tracer) {
    this.pid = pid;
    this.tracer = tracer;
  }

  /** Every live thread. With {@code patience}, one that naps is given a moment to fall asleep. */
  Map<Integer, Sighting> sight(boolean patience) {
    Map<Integer, Sighting> sightings = new LinkedHashMap<>();
    for (int tid : Procfs.threads(pid)) {
      Sighting sighting = Sighting.of(pid, tid);
      for (int retry = 0;
          patience && retry < NAP_RETRIES && isBetweenSleeps(tid, sighting);
          retry++) {
        LockSupport.parkNanos(2_000_000);
        sighting = Sighting.of(pid, tid);
      }
      if (!sighting.status().hasEnded()) {
        sightings.put(tid, sighting);
      }
    }
    return sightings;
  }

  // A busy machine leaves a thread runnable for long between two naps, as in a wait for the GIL.
  // A sampling profiler stops it again and again.
  private boolean isBetweenSleeps(int tid, Sighting now) {
    Sighting before = previous.get(tid);
    SystemCall call = before == null ? null : before.call();
    return now.status().state() == 't'
        || (now.call() == null && call != null && call.isTimedFutexWait());
  }

  /** Ends a look, with what was seen at its end and the shim's states by own id. */
  void remember(Map<Integer, Sighting> sightings, Map<Integer, ShimState> states) {
    previous = sightings;
    previousStates = states;
    stacks.keySet().retainAll(sightings.keySet());
  }

  /** Whether it has not run since the last look. */
  boolean hasSlept(int tid, Sighting now) {
    return now.isSameSleep(previous.get(tid));
  }

  /**
   * Whether it is still in the lock call or join of the last look, though a profiler's signal or
   * stop may have woken it meanwhile. The shim counts such calls.
   */
  boolean isInSameCall(ProbedProcess process, int tid, Sighting now, ShimState state) {
    SystemCall call = now.call();
    return call != null
        && call.isUntimedFutexWait()
        && now.isSameCall(previous.get(tid))
        && state.equals(previousStates.get(now.status().ownId()))
        && (process.loaderLocks().containsKey(call.futexAddress())
            || Long.compareUnsigned(call.futexAddress() - state.waiting().address(), OBJECT_BYTES)
                < 0);
  }

  /** Read without a stop. Unless it is {@code needed}, empty for a thread that has moved. */
  List<Frame> stackOf(ProbedProcess process, int tid, Sighting now, boolean needed) {
    SystemCall call = now.call();
    if (call == null || !(needed || now.isSamePlace(previous.get(tid)))) {
      return List.of();
    }
    CachedStack cached = stacks.get(tid);
    if (cached == null || !now.isSameSleep(cached.sighting)) {
      Registers emulated =
          process.isUnderValgrind() ? Valgrind.programRegisters(process.memory(), call) : null;
      cached =
          new CachedStack(
              now,
              new Unwinder(process)
                  .unwind(emulated != null ? emulated : Registers.of(call.stack(), call.pc())));
      stacks.put(tid, cached);
    }
    return cached.frames;
  }

  /**
   * Stops a thread in a futex wait with no time limit, which goes on as if nothing had happened, to
   * get the registers that /proc lacks. Returns how it is seen afterwards.
   */
  Sighting learnExactStack(ProbedProcess process, int tid, Sighting now) {
    SystemCall call = now.call();
    if (call == null
        || !call.isUntimedFutexWait()
        || now.status().isStopped()
        || process.isUnderValgrind()) {
      return now;
    }
    List<Frame> exact =
        tracer.whileStopped(
            tid,
            () -> now.isSameCall(Sighting.of(pid, tid)),
            stop -> new Unwinder(process).unwind(Registers.of(stop.registers())));
    if (exact == null) {
      return now;
    }
    Sighting after = backAsleep(tid, call);
    stacks.put(tid, new CachedStack(after, exact));
    return after;
  }

  // A thread that wakes up somewhere else is left as running.
  private Sighting backAsleep(int tid, SystemCall call) {
    long start = System.nanoTime();
    Sighting sighting = Sighting.of(pid, tid);
    while (System.nanoTime() - start < RESLEEP_NANOS
        && (sighting.status().state() != 'S' || !sighting.isSameSleep(Sighting.of(pid, tid)))) {
      LockSupport.parkNanos(100_000);
      sighting = Sighting.of(pid, tid);
    }
    return call.equals(sighting.call()) ? sighting : new Sighting(sighting.status(), null);
  }

  /** What a sighting means. {@code hasStayed} says that the wait is that of the last look. */
  static Wait waitOf(GlibcWaits glibc, Sighting sighting, boolean hasStayed, List<Frame> frames) {
    SystemCall call = sighting.call();
    if (sighting.status().isStopped()) {
      return Wait.of(Wait.State.STOPPED, "");
    }
    if (call == null) {
      return Wait.of(Wait.State.RUNNING, "");
    }
    String name = X86.systemCallName(call.number());
    boolean interruptible = hasStayed && sighting.status().state() == 'S';
    if (interruptible && call.isUntimedFutexWait()) {
      return glibc.blocked(sighting.status().ownId(), call, frames);
    }
    if (interruptible && call.isPause()) {
      return Wait.of(Wait.State.PAUSED, name);
    }
    if (call.isTimedFutexWait()) {
      return new Wait(
          Wait.State.EXTERNAL,
          Resource.FUTEX,
          frames.isEmpty() ? 0 : call.futexAddress(),
          List.of(),
          "a timed wait");
    }
    return Wait.of(Wait.State.EXTERNAL, name);
  }
}
