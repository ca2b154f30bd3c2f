package org.initwatch.probe;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.initwatch.process.ProcessView;
import org.initwatch.process.Registers;
import org.initwatch.process.ShimState;
import org.initwatch.process.Sleeps;
import org.initwatch.process.SystemCall;
import org.initwatch.process.Unwinder;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.glibc.GlibcWaits;
import org.jspecify.annotations.Nullable;

/** Follows one process's threads from look to look, to tell which stay in one wait, and where. */
final class SleepingThreads {
  private static final int NAP_RETRIES = 10;
  private static final long NAP_RETRY_NANOS = 2_000_000;

  /** What a look for a report waits in all, beyond that, for threads that nap. */
  private static final int PATIENT_RETRIES = 250;

  private static final long RESLEEP_NANOS = 200_000_000;

  private final ProcessView view;
  private final Map<Integer, CachedStack> stacks = new HashMap<>();
  private final Map<Integer, SystemCall> lastCalls = new HashMap<>();
  private Map<Integer, Sighting> previous = Map.of();
  private Map<Integer, ShimState> previousStates = Map.of();

  private record CachedStack(Sighting sighting, List<Frame> frames) {}

  SleepingThreads(ProcessView view) {
    this.view = view;
  }

  /**
   * Every live thread. One whose last call was such a nap is given a moment to fall asleep again.
   */
  Map<Integer, Sighting> sight(@Nullable Predicate<SystemCall> naps, boolean isPatient) {
    int patience = isPatient ? PATIENT_RETRIES : 0;
    Map<Integer, Sighting> sightings = new LinkedHashMap<>();
    for (int tid : view.threads()) {
      Sighting sighting = Sighting.of(view, tid);
      for (int retry = 0;
          naps != null && retry < NAP_RETRIES && isBetweenSleeps(tid, sighting, naps);
          retry++) {
        view.pause(NAP_RETRY_NANOS);
        sighting = Sighting.of(view, tid);
      }
      for (; patience > 0 && isKeptFromItsNap(tid, sighting); patience--) {
        view.pause(NAP_RETRY_NANOS);
        sighting = Sighting.of(view, tid);
      }
      if (sighting.call() != null) {
        lastCalls.put(tid, sighting.call());
      }
      if (!sighting.status().hasEnded()) {
        sightings.put(tid, sighting);
      }
    }
    return sightings;
  }

  // A busy machine leaves a thread runnable for long between two naps, as in a wait for the GIL.
  // A sampling profiler stops it again and again.
  private boolean isBetweenSleeps(int tid, Sighting now, Predicate<SystemCall> naps) {
    Sighting before = previous.get(tid);
    SystemCall call = before == null ? null : before.call();
    return now.status().isTraced() || (now.call() == null && call != null && naps.test(call));
  }

  // It may have been runnable in the last look too.
  private boolean isKeptFromItsNap(int tid, Sighting now) {
    SystemCall call = lastCalls.get(tid);
    return now.isRunning()
        && call != null
        && (call.isTimedFutexWait() || Sleeps.isNap(nameOf(call), call));
  }

  /** Ends a look, with what was seen at its end and the shim's states by own id. */
  void remember(Map<Integer, Sighting> sightings, Map<Integer, ShimState> states) {
    previous = sightings;
    previousStates = states;
    stacks.keySet().retainAll(sightings.keySet());
    lastCalls.keySet().retainAll(sightings.keySet());
  }

  /** Whether it has not run since the last look. */
  boolean hasSlept(int tid, Sighting now) {
    return now.isSameSleep(previous.get(tid));
  }

  /**
   * Whether it is still in the lock call or join of the last look, though a profiler's signal or
   * stop may have woken it meanwhile. The shim counts such calls.
   */
  boolean isInSameCall(GlibcWaits glibc, int tid, Sighting now) {
    SystemCall call = now.call();
    return call != null
        && call.isUntimedFutexWait()
        && now.isSameCall(previous.get(tid))
        && glibc.stateOf(now.ownId()).equals(previousStates.get(now.ownId()))
        && glibc.isOfKnownCall(now.ownId(), call.futexAddress());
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
          isEmulated(process)
              ? view.architecture().emulatedRegisters(process.memory(), call)
              : null;
      cached =
          new CachedStack(
              now,
              new Unwinder(process)
                  .unwind(
                      emulated != null
                          ? emulated
                          : view.architecture().newRegisters().at(call.stack(), call.pc())));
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
        || isEmulated(process)) {
      return now;
    }
    List<Frame> exact =
        view.tracer()
            .whileStopped(
                tid,
                () -> now.isSameCall(Sighting.of(view, tid)),
                stop -> new Unwinder(process).unwind(stop.registers()));
    if (exact == null) {
      return now;
    }
    Sighting after = backAsleep(tid, call);
    stacks.put(tid, new CachedStack(after, exact));
    return after;
  }

  // A thread that wakes up somewhere else is left as running.
  private Sighting backAsleep(int tid, SystemCall call) {
    long start = view.nanoTime();
    Sighting sighting = Sighting.of(view, tid);
    while (view.nanoTime() - start < RESLEEP_NANOS
        && (!sighting.status().isAsleep() || !sighting.isSameSleep(Sighting.of(view, tid)))) {
      view.pause(100_000);
      sighting = Sighting.of(view, tid);
    }
    return call.equals(sighting.call()) ? sighting : new Sighting(sighting.status(), null);
  }

  /** What a sighting means. {@code hasStayed} says that the wait is that of the last look. */
  Wait waitOf(GlibcWaits glibc, Sighting sighting, boolean hasStayed, List<Frame> frames) {
    SystemCall call = sighting.call();
    if (sighting.status().isStopped()) {
      return Wait.of(Wait.State.STOPPED, "");
    }
    if (call == null) {
      return Wait.of(Wait.State.RUNNING, "");
    }
    String name = nameOf(call);
    boolean interruptible = hasStayed && sighting.status().isAsleep();
    if (interruptible && call.isUntimedFutexWait()) {
      return glibc.blocked(sighting.status().ownId(), call, frames);
    }
    if (interruptible && call.kind() == SystemCall.Kind.PAUSE) {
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

  private String nameOf(SystemCall call) {
    return Objects.requireNonNullElse(
        view.architecture().nameOf(call),
        call.number() < 0 ? "the kernel" : "system call " + call.number());
  }

  private static boolean isEmulated(ProbedProcess process) {
    return process.architecture().isEmulator(process.executable());
  }
}
