package org.initwatch.probe;

import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.Tracer;
import org.initwatch.process.Unwinder;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/**
 * Follows one running thread from look to look, to tell whether it only goes round. A light look
 * gives a suspicion. Only steps through the loop, in the look that would end in a verdict, confirm
 * it.
 */
final class Spinner {
  private static final long FIRST_TRUST = 4_000_000_000L;

  private final int tid;
  private final Stillness stillness = new Stillness();
  private List<Frame> frames = List.of();
  private boolean pauses;
  private boolean looksOutside;
  private long memoryHash;
  private boolean isNew;
  private @Nullable Traced traced;

  /** What a stop showed is believed until then, and for longer after each stop that was in vain. */
  private long trustedUntil;

  private long trust = FIRST_TRUST;

  private record Traced(
      List<Object> place,
      Set<Tracer.Stop> states,
      boolean isOpen,
      boolean repeats,
      boolean yields,
      boolean swaps) {}

  Spinner(int tid) {
    this.tid = tid;
  }

  /**
   * The sample, as a spin if the thread seems to be in one.
   *
   * @param mayCount whether a loop that counts its tries on the stack could matter
   * @param confirm whether a spin has to be confirmed by steps
   */
  ThreadSample describe(
      ProbedProcess process, ThreadSample sample, boolean mayCount, boolean confirm) {
    ThreadSigns signs = new ThreadSigns(process, tid, sample.tid());
    stillness.observe(signs);
    List<Object> before = Loop.placeOf(frames);
    locate(process, signs, mayCount);
    List<Object> place = Loop.placeOf(frames);
    isNew = !place.isEmpty() && !place.equals(before);
    if (place.isEmpty() || looksOutside) {
      return sample.with(sample.waiting(), frames);
    }
    if (traced != null && !traced.place.equals(place)) {
      traced = null;
    }
    long hashBefore = memoryHash;
    memoryHash = hashMemory(process, signs);
    boolean isUnchanged = memoryHash == hashBefore;
    Wait.State state = isNew ? Wait.State.RUNNING : suspicion(isUnchanged);
    if (confirm && state != Wait.State.RUNNING) {
      state = confirmed(process, signs, isUnchanged);
    }
    return sample.with(
        state == Wait.State.RUNNING
            ? sample.waiting()
            : new Wait(state, Resource.SPIN_FLAG, 0, List.of(), ""),
        frames);
  }

  private void locate(ProbedProcess process, ThreadSigns signs, boolean mayCount) {
    boolean isStale = signs.nanoTime() - trustedUntil >= 0;
    traced = isStale ? null : traced;
    if (!stillness.hasLasted(mayCount)) {
      frames = List.of();
    } else if (stillness.yieldsAreCounted()) {
      frames = new Unwinder(process).unwindFromCall(signs.yieldSite());
      looksOutside = false;
    } else if (isStale || (frames.isEmpty() && stillness.stackRepeats())) {
      Tracer.Stop stop = sample(process, signs);
      if (stop != null) {
        pauses = process.architecture().isAtPause(process.memory(), stop.pc());
        looksOutside = Loop.looksOutside(process, stop);
        extendTrust(signs.nanoTime());
      }
    }
  }

  private Tracer.@Nullable Stop sample(ProbedProcess process, ThreadSigns signs) {
    Tracer.Stop sampled =
        process
            .view()
            .tracer()
            .whileStopped(
                tid,
                () -> stillness.isOutsideCallsNow(signs),
                stop -> {
                  frames = new Unwinder(process).unwind(stop.registers());
                  return stop;
                });
    if (sampled != null) {
      stillness.forgiveStop(signs);
    }
    return sampled;
  }

  private void extendTrust(long now) {
    // A stop long after the last is about something else.
    trust = now - trustedUntil < 0 ? trust : now - trustedUntil < trust ? 2 * trust : FIRST_TRUST;
    trustedUntil = now + trust;
  }

  private Wait.State suspicion(boolean isUnchanged) {
    if (traced == null) {
      return stateOf(
          isUnchanged && stillness.stackRepeats(), stillness.yields() || pauses || isUnchanged);
    }
    return traced.isOpen
        ? Wait.State.RUNNING
        : stateOf(isUnchanged && traced.repeats, traced.yields);
  }

  // Two threads that pass a turn back and forth each repeat while the other is off its CPU. So the
  // same registers and memory must be found in two looks.
  private Wait.State confirmed(ProbedProcess process, ThreadSigns signs, boolean isUnchanged) {
    Loop loop = Loop.trace(process, tid, () -> stillness.isOutsideCallsNow(signs));
    stillness.forgiveStop(signs);
    if (loop == null) {
      return Wait.State.RUNNING;
    }
    Traced before = traced;
    List<Object> place = Loop.placeOf(frames);
    boolean isOpen = loop.isOpen() || !Loop.placeOf(loop.frames()).equals(place);
    // libomp on Arm tries thousands of times between two yields, more than the steps can cover.
    boolean yields =
        loop.yields()
            || (process.architecture().spinsWithoutPause()
                && loop.onlyCounts()
                && stillness.yields()
                && stillness.stackRepeats());
    traced = new Traced(place, loop.states(), isOpen, loop.repeats(), yields, loop.swaps());
    extendTrust(signs.nanoTime());
    memoryHash = hashMemory(process, signs);
    isNew = before == null;
    if (isOpen) {
      return Wait.State.RUNNING;
    }
    frames = loop.frames();
    return stateOf(
        isUnchanged
            && loop.repeats()
            && before != null
            && !Collections.disjoint(before.states, loop.states()),
        yields);
  }

  private static Wait.State stateOf(boolean repeats, boolean yields) {
    return repeats ? Wait.State.SPINNING : yields ? Wait.State.POLLING : Wait.State.RUNNING;
  }

  private long hashMemory(ProbedProcess process, ThreadSigns signs) {
    return new LoopMemory(process, signs.shimState())
        .dataOf(process.objectOf(Stacks.segments(frames).get(0).entry()))
        .reachedFrom(traced != null && traced.repeats ? traced.states : Set.of())
        .hash();
  }

  /** The stack of a thread that is at work, if it can be had without harm. */
  List<Frame> stackIfSafe(ProbedProcess process, int ownId) {
    if (stillness.hasLasted(true)) {
      sample(process, new ThreadSigns(process, tid, ownId));
    }
    return frames;
  }

  /** Whether the next look is likely to say more. */
  boolean hasLead() {
    return isNew || (frames.isEmpty() && stillness.isPromising());
  }

  /** Whether it plainly makes system calls, or changes its stack without yielding. */
  boolean isAtWork() {
    return !stillness.isPromising();
  }

  /** False once steps have shown that its loop only reads, as one that awaits a flag does. */
  boolean mayWantLock() {
    return traced == null || traced.swaps;
  }
}
