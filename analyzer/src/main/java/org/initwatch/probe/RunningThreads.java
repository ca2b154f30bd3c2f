package org.initwatch.probe;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.ShimState;
import org.initwatch.process.Tracer;
import org.initwatch.process.Unwinder;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.glibc.GlibcWaits;

/** Follows one process's running threads from look to look, and finds those that only spin. */
final class RunningThreads {
  private final Map<Integer, Spinner> spinners = new HashMap<>();
  private Map<Integer, ShimState> ranBefore = Map.of();
  private Set<Integer> besideIdleGpu = Set.of();
  private final Map<Integer, GpuSpin> gpuSpins = new HashMap<>();
  private boolean hasLead;

  /** From now on follows these threads, which run without a break while the GPU is idle. */
  void follow(Set<Integer> ownIds) {
    besideIdleGpu = ownIds;
    gpuSpins.keySet().retainAll(ownIds);
  }

  /** Whether one seems to spin for that GPU, which counts as no progress only while it is seen. */
  boolean awaitsIdleGpu() {
    return gpuSpins.values().stream().anyMatch(GpuSpin::isLikely);
  }

  /**
   * Replaces the samples of those threads among {@code running} of which more can be said.
   *
   * @param stuck the own ids of the threads that the last look found stuck
   */
  void describe(
      ProbedProcess process,
      List<Integer> running,
      Map<Integer, ThreadSample> samples,
      GlibcWaits glibc,
      boolean forked,
      Depth depth,
      Set<Integer> stuck) {
    spinners.keySet().retainAll(samples.keySet());
    Suspects suspects = new Suspects(process.image(), List.copyOf(samples.values()), forked);
    Map<Integer, ShimState> states = new HashMap<>();
    boolean sawWork = false;
    hasLead = false;
    for (int tid : running) {
      ThreadSample sample = Objects.requireNonNull(samples.get(tid));
      int id = sample.tid();
      ShimState state = glibc.stateOf(id);
      states.put(tid, state);
      // The shim counts waits, so an unchanged state is the same call of pthread_spin_lock.
      Wait spinLock = state.equals(ranBefore.get(tid)) ? glibc.spinLock(id) : null;
      BooleanSupplier isInSameCall = () -> state.equals(process.shimState(id));
      Spinner spinner = spinners.computeIfAbsent(tid, unused -> new Spinner(tid));

      boolean mayStop = depth.stopsRunners() || stuck.contains(id);
      if (spinLock != null && isInSameCall.getAsBoolean()) {
        List<Frame> stack =
            mayStop
                ? process.view().tracer().whileStopped(tid, isInSameCall, stackIn(process))
                : null;
        sample = sample.with(spinLock, stack == null ? List.of() : stack);
      } else if (mayStop || suspects.hingesOn(sample) || (suspects.hangOnRunners() && !sawWork)) {

        sample = spinner.describe(process, sample, suspects.mayHaveReentered(sample), mayStop);
        sawWork |= spinner.isAtWork();
        hasLead |= spinner.hasLead();
        if (!mayStop && depth != Depth.LIGHT) {
          sample = sample.with(Wait.of(Wait.State.RUNNING, "")); // A suspicion is not logged.
        }
      }
      if (depth.stopsRunners() && sample.waiting().state() == Wait.State.RUNNING) {
        List<Frame> stack =
            depth == Depth.LAST
                ? process.view().tracer().forTheLastTime(tid, stackIn(process))
                : spinner.stackIfSafe(process, id);
        sample = sample.with(sample.waiting(), stack == null ? List.of() : stack);
      }
      if (besideIdleGpu.contains(id) && sample.frames().isEmpty()) {
        sample =
            sample.with(
                sample.waiting(),
                gpuSpins.computeIfAbsent(id, unused -> new GpuSpin(tid, id)).stack(process));
      }
      samples.put(tid, sample);
    }
    ranBefore = states;
  }

  private static Function<Tracer.Stop, List<Frame>> stackIn(ProbedProcess process) {
    return stop -> new Unwinder(process).unwind(stop.registers());
  }

  /** Whether a spin may have begun, and the next look will say more. */
  boolean hasLead() {
    return hasLead;
  }

  /** Whether a spinning thread's loop may be after a lock. */
  boolean mayWantLock(int tid) {
    Spinner spinner = spinners.get(tid);
    return spinner == null || spinner.mayWantLock();
  }
}
