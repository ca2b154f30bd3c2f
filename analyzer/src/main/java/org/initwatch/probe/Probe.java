package org.initwatch.probe;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Signals;
import org.initwatch.probe.hotspot.HotSpotProbe;
import org.initwatch.rules.Deadlocks;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one process again and again. A thread counts as waiting only when it has stayed so from
 * one look to the end of the next, so a snapshot shows waits that all held at one moment.
 */
public final class Probe {
  private static final List<RuntimeProbe> RUNTIMES =
      List.of(
          new OpenMpProbe(),
          new CPythonProbe(),
          new BackoffLockProbe(),
          new NsightProbe(),
          new HotSpotProbe());
  private static final int SKIP_LIMIT = 40;
  private static final int LOOKS_AT_LOCK_WAIT = 12;

  private final int pid;
  private final Tools tools;
  private final SleepingThreads sleeping;
  private final Alarms alarms = new Alarms();
  private final RunningThreads running;
  private List<String> lastSleeps = List.of();
  private int unchangedLooks;
  private boolean waitsForLock;
  private int looksAfterAlarm;
  private boolean denied;

  /** The own ids of the threads that the last look found deadlocked, or idle beside those. */
  private Set<Integer> stuck = Set.of();

  private List<String> limits = List.of();

  /** What the probes of all processes share. */
  public static final class Tools {
    final ElfFiles files = new ElfFiles();
    final Tracer tracer;

    /** {@code announceStepping} gets a thread's own id before it is stepped, and 0 afterwards. */
    public Tools(IntConsumer announceStepping) {
      tracer = new Tracer(announceStepping);
    }

    public ElfFiles files() {
      return files;
    }

    public boolean tracingWasRefused() {
      return tracer.wasRefused();
    }

    /** Call this often. True while a thread that was slow to stop has yet to be let go. */
    public boolean releaseLateThreads() {
      return tracer.releaseLateThreads();
    }
  }

  /** What a look is for, and so which threads it may stop. */
  public enum Depth {
    /** To find a lead. It stops only a thread that has long seemed to spin, once. */
    LIGHT,
    /** To confirm the last look's deadlock, by stopping its threads. Adds names and lines. */
    FULL,
    /** To tell where every thread stands. One that may be in a system call has no stack. */
    SURVEY,
    /** The same for a process that is killed next, so that every thread has its stack. */
    LAST;

    boolean isOverview() {
      return this == SURVEY || this == LAST;
    }
  }

  public Probe(int pid, Tools tools) {
    this.pid = pid;
    this.tools = tools;
    this.sleeping = new SleepingThreads(pid, tools.tracer);
    this.running = new RunningThreads(tools.tracer);
  }

  /** Whether it has seen something that the next look should soon confirm. */
  public boolean hasLead() {
    return running.hasLead() || waitsForLock || looksAfterAlarm > 0;
  }

  /** Whether it has begun to follow what may be a spin, which takes several looks. */
  public boolean followsSpin() {
    return running.hasLead();
  }

  /** Whether the last look failed for want of the right to read the process. */
  public boolean wasDenied() {
    return denied;
  }

  /** What the last look could not read of a runtime. */
  public List<String> limits() {
    return limits;
  }

  /**
   * Whether every thread sleeps where it did in the last few calls, so that a look would show
   * nothing new. This costs a tenth of a look, and now and then says no regardless.
   */
  public boolean isUnchanged() {
    List<String> sleeps = new ArrayList<>();
    for (int tid : Procfs.threads(pid)) {
      sleeps.add(Procfs.read(pid, "task/" + tid + "/syscall"));
    }
    boolean same =
        sleeps.equals(lastSleeps) && !sleeps.contains("running\n") && !sleeps.contains("");
    unchangedLooks = same && unchangedLooks < SKIP_LIMIT ? unchangedLooks + 1 : 0;
    lastSleeps = sleeps;
    return looksAfterAlarm == 0 && unchangedLooks > (waitsForLock ? LOOKS_AT_LOCK_WAIT : 2);
  }

  /** Null if the process has ended or may not be read. */
  public Event.@Nullable Snapshot look(@Nullable ProcessImage image, Depth depth) {
    Map<Integer, Sighting> now = sleeping.sight(waitsForLock);
    if (now.isEmpty()) {
      return null;
    }
    int reader = now.keySet().iterator().next();
    try (ProbedProcess process = new ProbedProcess(pid, reader, image, tools.files)) {
      boolean unreadable = Procfs.read(pid, "task/" + reader + "/syscall").isEmpty();
      denied = unreadable && !Procfs.isLeaving(pid, reader);
      return unreadable ? null : snapshot(process, now, depth);
    } catch (IOException e) {
      denied = !Procfs.isLeaving(pid, reader);
      return null;
    }
  }

  private Event.Snapshot snapshot(ProbedProcess process, Map<Integer, Sighting> now, Depth depth) {
    Map<Integer, ShimState> states = new LinkedHashMap<>();
    now.values()
        .forEach(
            each ->
                states.put(each.status().ownId(), ShimState.read(process, each.status().ownId())));
    GlibcWaits glibc = new GlibcWaits(process, states);
    Map<Integer, Predicate<Sighting>> mustStay = new HashMap<>();
    Map<Integer, ThreadSample> samples = new LinkedHashMap<>();
    for (Map.Entry<Integer, Sighting> thread : now.entrySet()) {
      samples.put(thread.getKey(), sample(process, glibc, thread, depth, mustStay));
    }
    ProcessImage image = process.image();
    boolean forked = image != null ? image.forkedAmongThreads() : Procfs.isForkWithoutExec(pid);
    running.describe(
        process,
        now.keySet().stream()
            .filter(tid -> Objects.requireNonNull(now.get(tid)).isRunning())
            .toList(),
        samples,
        glibc,
        forked,
        depth,
        depth == Depth.LIGHT ? Set.of() : stuck);
    List<ThreadSample> threads = GlibcWaits.linkConditionWaiters(List.copyOf(samples.values()));
    for (RuntimeProbe runtime : RUNTIMES) {
      threads = runtime.refine(process, threads);
    }
    // A signal that every thread blocks, as one does inside its handler, cannot arrive.
    long deliverable =
        now.values().stream()
            .mapToLong(each -> each.status().caughtSignals() & ~each.status().blockedSignals())
            .reduce(0, (all, one) -> all | one);
    Handlers handlers = Handlers.sort(process, deliverable, threads, RUNTIMES);

    Map<Integer, Sighting> after = sleeping.sight(waitsForLock);
    threads = withoutWaitsOfMovers(threads, now, after, mustStay);
    sleeping.remember(after, states);
    waitsForLock =
        threads.stream()
            .map(ThreadSample::waiting)
            .anyMatch(wait -> !wait.owners().isEmpty() && wait.resource() != Resource.THREAD);
    int first = now.keySet().iterator().next();
    boolean idlesOnItsOwn =
        forked
            && threads.size() == 1
            && Inheritance.idlesOnItsOwn(process, threads.get(0), running.mayWantLock(first));
    Function<List<ThreadSample>, Event.Snapshot> snapshotOf =
        described ->
            new Event.Snapshot(
                Names.fileName(Procfs.executable(first)),
                handlers.caught(),
                (handlers.caught() & Signals.CHILD) != 0 && !Procfs.children(pid).isEmpty(),
                process.mappings().all().stream().anyMatch(Mappings.Mapping::isDevice),
                forked,
                now.keySet().containsAll(after.keySet()),
                described,
                handlers.program(),
                false,
                idlesOnItsOwn);
    Event.Snapshot snapshot = snapshotOf.apply(threads);
    stuck = Deadlocks.areIn(snapshot, image) ? Deadlocks.stuckIn(snapshot) : Set.of();
    boolean awaitsAlarm = !stuck.isEmpty() && isAlarmSet(process, snapshot, now, states);
    looksAfterAlarm = awaitsAlarm ? LOOKS_AT_LOCK_WAIT : Math.max(0, looksAfterAlarm - 1);
    limits = process.limits();
    snapshot = depth == Depth.LIGHT ? snapshot : snapshotOf.apply(enrich(process, threads));
    return awaitsAlarm ? snapshot.withAlarmSet() : snapshot;
  }

  /** Adds to {@code mustStay} what has to hold at the end of the look for the wait to count. */
  private ThreadSample sample(
      ProbedProcess process,
      GlibcWaits glibc,
      Map.Entry<Integer, Sighting> thread,
      Depth depth,
      Map<Integer, Predicate<Sighting>> mustStay) {
    int tid = thread.getKey();
    int id = thread.getValue().status().ownId();
    ShimState state = glibc.stateOf(id);
    boolean hasSlept = sleeping.hasSlept(tid, thread.getValue());
    boolean isInSameCall = sleeping.isInSameCall(process, tid, thread.getValue(), state);
    if ((hasSlept || isInSameCall)
        && (depth == Depth.LAST || (depth == Depth.FULL && stuck.contains(id)))) {
      thread.setValue(sleeping.learnExactStack(process, tid, thread.getValue()));
    }
    Sighting sighting = thread.getValue();
    List<Frame> stack =
        Interposers.removeFrom(sleeping.stackOf(process, tid, sighting, depth.isOverview()));
    Wait wait = SleepingThreads.waitOf(glibc, sighting, hasSlept || isInSameCall, stack);
    // Whatever woke it may have ended a wait that the shim does not count, and a loop begun
    // another.
    if (isInSameCall && (!wait.owners().isEmpty() || wait.resource().isPthreadLock())) {
      mustStay.put(
          tid, end -> sighting.isSameCall(end) && state.equals(ShimState.read(process, id)));
    } else if (hasSlept) {
      mustStay.put(tid, sighting::isSameSleep);
    } else {
      wait = SleepingThreads.waitOf(glibc, sighting, false, stack);
    }
    return new ThreadSample(id, sighting.status().name(), wait, glibc.holdsOf(id), stack);
  }

  // Whoever has run since the start of this look may have changed what was read.
  private static List<ThreadSample> withoutWaitsOfMovers(
      List<ThreadSample> threads,
      Map<Integer, Sighting> now,
      Map<Integer, Sighting> after,
      Map<Integer, Predicate<Sighting>> mustStay) {
    Set<Integer> moved = new HashSet<>();
    now.forEach(
        (tid, sighting) -> {
          Sighting end = after.get(tid);
          if (end == null || !mustStay.getOrDefault(tid, any -> true).test(end)) {
            moved.add(sighting.status().ownId());
          }
        });
    return threads.stream()
        .map(
            thread ->
                moved.contains(thread.tid()) && thread.waiting().state() != Wait.State.HOUSEKEEPING
                    ? thread.with(Wait.of(Wait.State.RUNNING, ""))
                    : thread)
        .toList();
  }

  private boolean isAlarmSet(
      ProbedProcess process,
      Event.Snapshot snapshot,
      Map<Integer, Sighting> now,
      Map<Integer, ShimState> states) {
    long handled = snapshot.caughtSignals();
    for (Sighting each : now.values()) {
      SystemCall call = each.call();
      handled |= call == null ? 0 : call.awaitedSignals(process.memory());
      // A live thread may block the signal only for now, as it does inside the handler.
      handled |= stuck.contains(each.status().ownId()) ? 0 : each.status().caughtSignals();
    }
    return alarms.areSet(process, snapshot, stuck, handled, states);
  }

  private static List<ThreadSample> enrich(ProbedProcess process, List<ThreadSample> threads) {
    Map<String, Optional<LoadedObject>> objects = new HashMap<>();
    Map<Frame, Frame> enriched = new HashMap<>();
    try (Symbolizer symbolizer = new Symbolizer()) {
      Function<Frame, Frame> enrich =
          frame ->
              enriched
                  .computeIfAbsent(
                      frame.at(0),
                      key ->
                          symbolizer.enrich(
                              key,
                              objects
                                  .computeIfAbsent(
                                      key.module(),
                                      unused -> Optional.ofNullable(process.objectOf(key)))
                                  .orElse(null)))
                  .at(frame.stack());
      return threads.stream()
          .map(
              thread -> {
                Wait wait = thread.waiting();
                return thread.with(
                    new Wait(
                        wait.state(),
                        wait.resource(),
                        wait.address(),
                        wait.owners(),
                        Symbolizer.demangle(wait.label())),
                    thread.frames().stream().map(enrich).toList());
              })
          .toList();
    }
  }
}
