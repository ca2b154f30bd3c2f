package org.initwatch.probe;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.model.ProcessImage;
import org.initwatch.process.ProcessView;
import org.initwatch.process.SystemCall;
import org.initwatch.process.UnreadableMemoryException;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.runtime.ProbedProcess;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one process again and again. A thread counts as waiting only when it has stayed so from
 * one look to the end of the next, so a snapshot shows waits that all held at one moment.
 */
public final class Probe {
  private static final int SKIP_LIMIT = 40;
  private static final int LOOKS_AT_LOCK_WAIT = 12;
  private static final int LOOKS_AT_ANY_WAIT = 2;

  /** Once is a library that was being unloaded. */
  private static final int UNREADABLE_LOOKS_TO_TELL = 3;

  private final ProcessView view;
  private final ElfFiles files;
  private final StuckFinder finder;
  private final Allowance tracing;
  private final Progress progress;
  private final SleepingThreads sleeping;
  private final RunningThreads running = new RunningThreads();
  private final Alarms alarms = new Alarms();
  private List<Optional<SystemCall>> lastSleeps = List.of();
  private int unchangedLooks;
  private int unreadableLooks;
  private boolean waitsForLock;
  private int looksAfterAlarm;
  private boolean denied;
  private Set<Integer> stuck = Set.of();
  private List<String> limits = List.of();
  private Foreground foreground = Foreground.NONE;

  /** Says which threads a look may stop. The probe itself judges nothing. */
  public interface StuckFinder {
    /** The own ids of the threads that are deadlocked, or idle beside those. */
    Set<Integer> stuckIn(Event.Snapshot snapshot, @Nullable ProcessImage image);
  }

  /** {@code tracing} is the time for following system calls, which all probes share. */
  public Probe(ProcessView view, ElfFiles files, StuckFinder finder, Allowance tracing) {
    this.tracing = tracing;
    this.progress = new Progress(view);
    this.view = view;
    this.files = files;
    this.finder = finder;
    this.sleeping = new SleepingThreads(view);
  }

  /** Whether it has seen something that the next look should soon confirm. */
  public boolean hasLead() {
    return running.hasLead() || running.awaitsIdleGpu() || waitsForLock || looksAfterAlarm > 0;
  }

  /** Whether it has begun to follow what may be a spin, which takes several looks. */
  public boolean followsSpin() {
    return running.hasLead();
  }

  /** Whether the last look failed for want of the right to read the process. */
  public boolean wasDenied() {
    return denied;
  }

  /** Whether it has made progress since the last call, as docs/stalls.md defines that. */
  public boolean hasProgressed(@Nullable ProcessImage image, boolean mayKill) {
    boolean works = progress.sample(foreground, image, mayKill);
    running.follow(progress.besideIdleGpu());
    return works;
  }

  public boolean hasProgressedOutside() {
    return progress.sampleOutside();
  }

  /** What the last look could not read. */
  public List<String> limits() {
    return limits;
  }

  /**
   * Whether every thread sleeps where it did in the last few calls, so that a look would show
   * nothing new. This costs a tenth of a look, and now and then says no regardless.
   */
  public boolean isUnchanged() {
    List<Optional<SystemCall>> sleeps =
        view.threads().stream().map(tid -> Optional.ofNullable(view.systemCall(tid))).toList();
    boolean same = sleeps.equals(lastSleeps) && !sleeps.contains(Optional.empty());
    unchangedLooks = same && unchangedLooks < SKIP_LIMIT ? unchangedLooks + 1 : 0;
    lastSleeps = sleeps;
    return looksAfterAlarm == 0
        && unchangedLooks > (waitsForLock ? LOOKS_AT_LOCK_WAIT : LOOKS_AT_ANY_WAIT);
  }

  /** Null if the process has ended, or may not or could not be read. */
  public Event.@Nullable Snapshot look(@Nullable ProcessImage image, Depth depth) {
    Map<Integer, Sighting> now =
        sleeping.sight(depth.isOverview() ? call -> true : napsThatMatter(), depth.isOverview());
    if (now.isEmpty()) {
      return null;
    }
    int reader = now.keySet().iterator().next();
    try (ProcessView.Contents contents = view.open(reader)) {
      denied = contents == null && !view.isLeaving(reader);
      return contents == null
          ? null
          : look(new ProbedProcess(view, contents, image, files, depth != Depth.LIGHT), now, depth);
    } catch (UnreadableMemoryException e) {
      if (++unreadableLooks == UNREADABLE_LOOKS_TO_TELL && !view.isLeaving(reader)) {
        limits = List.of("part of the memory of " + view.status(reader).name() + " cannot be read");
      }
      return null;
    }
  }

  private Event.Snapshot look(ProbedProcess process, Map<Integer, Sighting> now, Depth depth) {
    Look look = new Look(process, now, depth, stuck);
    List<ThreadSample> described = look.describe(sleeping, running);
    Handlers handlers = look.handlers(described);
    Map<Integer, Sighting> after = sleeping.sight(napsThatMatter(), false);
    Event.Snapshot snapshot = look.snapshot(described, handlers, after, running);
    sleeping.remember(after, look.states());
    waitsForLock =
        snapshot.threads().stream()
            .map(ThreadSample::waiting)
            .anyMatch(wait -> !wait.owners().isEmpty() && wait.resource() != Resource.THREAD);
    stuck = finder.stuckIn(snapshot, process.image());
    boolean awaitsAlarm =
        !stuck.isEmpty()
            && alarms.areSet(
                process, snapshot, stuck, look.signalsActedOn(snapshot, stuck), look.states());
    looksAfterAlarm = awaitsAlarm ? LOOKS_AT_LOCK_WAIT : Math.max(0, looksAfterAlarm - 1);
    limits = process.limits();
    unreadableLooks = 0;
    foreground = foreground.next(snapshot.threads());
    if (depth.stopsRunners()) {
      new Retries(process, now, depth == Depth.LAST, tracing)
          .noteFor(foreground, snapshot.threads());
    }
    return snapshot.with(
        depth == Depth.LIGHT ? snapshot.threads() : ReadableStacks.of(process, snapshot.threads()),
        awaitsAlarm,
        process.background());
  }

  private @Nullable Predicate<SystemCall> napsThatMatter() {
    return waitsForLock ? SystemCall::isTimedFutexWait : null;
  }
}
