package org.initwatch.analysis.stalls;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.initwatch.event.Clue;
import org.initwatch.event.Frame;
import org.initwatch.event.Releaser;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.finding.Cause;
import org.initwatch.model.Names;
import org.initwatch.runtime.Stacks;

/** A thread of a process that has stalled. There is one object for each. */
public final class Waiter {
  private final Standing process;
  private final ThreadSample sample;
  private final boolean isStartingOrExiting;

  Waiter(Standing process, ThreadSample sample) {
    this.process = process;
    this.sample = sample;
    isStartingOrExiting = Stacks.isStartingOrExiting(process.image(), sample);
  }

  public Standing process() {
    return process;
  }

  public ThreadSample sample() {
    return sample;
  }

  public Wait waiting() {
    return sample.waiting();
  }

  /** Whether the probe could not read it. */
  public boolean isUnseen() {
    return waiting().equals(Standing.UNSEEN);
  }

  Resource.Kind awaited() {
    return waiting().resource().kind();
  }

  public List<Clue> clues(Clue.Kind kind) {
    return process.background().cluesOf(sample.tid(), kind);
  }

  boolean has(Clue.Kind kind) {
    return !clues(kind).isEmpty();
  }

  public Optional<Collective> collective() {
    return Collective.awaitedBy(process.image(), sample);
  }

  /** Empty unless it has ended its process with a signal, and so made the core. */
  public Optional<Cause> crash() {
    return Optional.ofNullable(process.image().core())
        .filter(core -> core.crashedThread() == sample.tid())
        .map(core -> Cause.of(Cause.Kind.CRASHED, "", core.signal()));
  }

  /** Whether it is in a load, an initialiser or an exit. */
  boolean isStartingOrExiting() {
    return isStartingOrExiting;
  }

  boolean isImporting() {
    return sample.sourceFrames().stream()
        .anyMatch(frame -> frame.callee().startsWith(Frame.IMPORT));
  }

  /** Whether only another thread's doing can end its wait, or could but for a time limit. */
  boolean awaitsAThread() {
    return awaited() != Resource.Kind.NONE
        && awaited().releaser() != Releaser.OUTSIDE
        && !isNapping();
  }

  /** Whether it sleeps, or waits with a time limit for what has no name. */
  boolean isNapping() {
    return waiting().state() == Wait.State.EXTERNAL
        && (awaited() == Resource.Kind.NONE || waiting().resource() == Resource.FUTEX);
  }

  boolean isRunning() {
    return waiting().state() == Wait.State.RUNNING || isSpinning();
  }

  boolean isSpinning() {
    return waiting().state() == Wait.State.SPINNING || waiting().state() == Wait.State.POLLING;
  }

  /** Its libraries, functions and lines, less what varies from one look at a rank to the next. */
  public String whereabouts() {
    List<Frame> all = sample.shownFrames();
    List<Frame> frames = all.subList(collective().map(Collective::frame).orElse(0), all.size());
    return Stacks.segments(frames).stream()
        .map(
            segment ->
                Names.unversioned(segment.module())
                    + " "
                    + segment.entry().function()
                    + " "
                    + frames.get(segment.innermost()).ownLine())
        .collect(Collectors.joining(" < "));
  }

  /** Whether its wait is for something that another is known or likely to hold. */
  boolean mayBeInFirmCycle() {
    long address = waiting().address();
    return !waiting().owners().isEmpty()
        || has(Clue.Kind.RUNNER)
        || (waiting().isForGpu() && has(Clue.Kind.IN_CALLBACK))
        || Set.of(Resource.Kind.CHILD, Resource.Kind.ROOM, Resource.Kind.FILE_LOCK)
            .contains(awaited())
        || (address != 0
            && awaitsAThread()
            && process.threads().stream()
                .flatMap(other -> other.sample.holds().stream())
                .anyMatch(hold -> hold.address() == address));
  }
}
