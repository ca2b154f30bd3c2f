package org.initwatch.probe;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;

/** Follows one process's running threads from look to look, and finds those that only spin. */
final class RunningThreads {
  private static final long FIRST_PAUSE = 200_000_000;
  private static final long LONGEST_PAUSE = 1_500_000_000;

  /** Between looks at a process that only computes, in case it spins. */
  private static final long ROUTINE_PAUSE = 4_000_000_000L;

  private static final Wait RUNNING = Wait.of(Wait.State.RUNNING, "");

  private final Tracer tracer;
  private final Set<List<Object>> openLoops = new HashSet<>();
  private Map<Integer, ShimState> ranBefore = Map.of();
  private Map<Integer, SpinSampler.Spin> spins = Map.of();
  private long nextRoutine = System.nanoTime() + ROUTINE_PAUSE / 2;
  private boolean newSpin;
  private long pause = FIRST_PAUSE;
  private long nextSampling = System.nanoTime();

  RunningThreads(Tracer tracer) {
    this.tracer = tracer;
  }

  /** Replaces the samples of those threads among {@code running} of which more can be said. */
  void describe(
      ProbedProcess process,
      List<Integer> running,
      Map<Integer, ThreadSample> samples,
      GlibcWaits glibc,
      boolean forked,
      Probe.Depth depth) {
    boolean maySample =
        !running.isEmpty() && (depth != Probe.Depth.LIGHT || System.nanoTime() - nextSampling >= 0);
    Suspects suspects =
        maySample ? new Suspects(process.image(), List.copyOf(samples.values()), forked) : null;
    SpinSampler sampler = new SpinSampler(process, tracer);
    Map<Integer, ShimState> states = new HashMap<>();
    Map<Integer, SpinSampler.Spin> found = new HashMap<>();
    boolean sawWork = false;
    boolean isRoutineDue = depth != Probe.Depth.LIGHT || System.nanoTime() - nextRoutine >= 0;
    for (int tid : running) {
      ThreadSample sample = Objects.requireNonNull(samples.get(tid));
      ShimState state = glibc.stateOf(sample.tid());
      states.put(tid, state);
      // The shim counts waits, so an unchanged state is the same call of pthread_spin_lock.
      Wait spinLock = state.equals(ranBefore.get(tid)) ? glibc.spinLock(sample.tid()) : null;
      if (spinLock != null && state.equals(ShimState.read(process, sample.tid()))) {
        samples.put(
            tid,
            sample.with(spinLock, depth == Probe.Depth.LIGHT ? List.of() : sampler.stackOf(tid)));
      } else if (suspects != null
          && ranBefore.containsKey(tid)
          && (depth == Probe.Depth.FINAL
              || suspects.hingesOn(sample)
              || ((suspects.hasCriticalWaiter() || (isRoutineDue && suspects.nobodyElseCanAct()))
                  && !sawWork))) {
        SpinSampler.Spin spin = sampler.look(tid);
        sawWork |= spin.state() == Wait.State.RUNNING;
        samples.put(tid, sample.with(confirmed(sampler, tid, spin, depth), spin.frames()));
        found.put(tid, spin);
      } else if (depth == Probe.Depth.FINAL) {
        samples.put(tid, sample.with(RUNNING, sampler.stackOf(tid)));
      }
    }
    ranBefore = states;
    if (maySample) {
      schedule(found);
    }
    if (isRoutineDue && sawWork) {
      nextRoutine = System.nanoTime() + ROUTINE_PAUSE;
    }
  }

  /** Whether a spin has been seen once, and the next look will decide. */
  boolean hasNewSpin() {
    return newSpin && !ranBefore.isEmpty();
  }

  // Stepping is kept for the look that would otherwise end in a verdict.
  private Wait confirmed(SpinSampler sampler, int tid, SpinSampler.Spin spin, Probe.Depth depth) {
    SpinSampler.Spin before = spins.get(tid);
    if (spin.state() == Wait.State.RUNNING
        || before == null
        || !before.place().equals(spin.place())
        || openLoops.contains(spin.place())) {
      return RUNNING;
    }
    boolean unchanged =
        spin.state() == Wait.State.SPINNING
            && before.memoryHash() == spin.memoryHash()
            && !Collections.disjoint(spin.registerStates(), before.registerStates());
    if (!unchanged && !spin.yields()) {
      return RUNNING;
    }
    if (depth != Probe.Depth.LIGHT && !sampler.isClosedLoop(tid)) {
      openLoops.add(spin.place());
      return RUNNING;
    }
    return new Wait(
        unchanged ? Wait.State.SPINNING : Wait.State.POLLING, Resource.SPIN_FLAG, 0, List.of(), "");
  }

  // A thread that is found at work, or in a spin that was harmless before, rests longer each time.
  private void schedule(Map<Integer, SpinSampler.Spin> found) {
    Set<List<Object>> knownPlaces =
        spins.values().stream().map(SpinSampler.Spin::place).collect(Collectors.toSet());
    newSpin =
        found.values().stream()
            .anyMatch(
                spin -> spin.state() != Wait.State.RUNNING && !knownPlaces.contains(spin.place()));
    pause = found.isEmpty() || newSpin ? FIRST_PAUSE : Math.min(2 * pause, LONGEST_PAUSE);
    nextSampling = System.nanoTime() + (found.isEmpty() ? 0 : pause);
    spins = found;
  }
}
