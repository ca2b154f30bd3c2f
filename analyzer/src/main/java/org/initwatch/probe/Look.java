package org.initwatch.probe;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.initwatch.event.Background;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.process.ShimState;
import org.initwatch.process.SystemCall;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.glibc.GlibcWaits;
import org.initwatch.runtime.glibc.Inheritance;
import org.initwatch.runtime.glibc.Interposers;

/** One look at a process's threads, from their first sighting to a snapshot. */
final class Look {
  private static final List<RuntimeProbe> RUNTIMES = Runtimes.newProbes();

  private final ProbedProcess process;
  private final Depth depth;
  private final Set<Integer> stuck;
  private final Map<Integer, Sighting> sightings;
  private final Map<Integer, ShimState> states = new LinkedHashMap<>();
  private final GlibcWaits glibc;
  private final boolean forked;

  /** What has to hold of a thread at the end of the look for its wait to count. */
  private final Map<Integer, Predicate<Sighting>> mustStay = new HashMap<>();

  /** {@code stuck} are the own ids of the threads that the last look found deadlocked. */
  Look(ProbedProcess process, Map<Integer, Sighting> sightings, Depth depth, Set<Integer> stuck) {
    this.process = process;
    this.sightings = sightings;
    this.depth = depth;
    this.stuck = depth == Depth.LIGHT || depth == Depth.GLANCE ? Set.of() : stuck;
    sightings.values().forEach(each -> process.noteSighting(each.status(), each.call()));
    sightings.values().forEach(each -> states.put(each.ownId(), process.shimState(each.ownId())));
    this.glibc = new GlibcWaits(process, states);
    this.forked = process.isForkAmongThreads();
  }

  Map<Integer, ShimState> states() {
    return states;
  }

  /** What each thread does, as the C library and then every other runtime see it. */
  List<ThreadSample> describe(SleepingThreads sleeping, RunningThreads running) {
    Map<Integer, ThreadSample> samples = new LinkedHashMap<>();
    List.copyOf(sightings.keySet()).forEach(tid -> samples.put(tid, sample(sleeping, tid)));
    List<Integer> runners =
        sightings.entrySet().stream()
            .filter(thread -> thread.getValue().isRunning())
            .map(Map.Entry::getKey)
            .toList();
    running.describe(process, runners, samples, glibc, forked, depth, stuck);
    List<ThreadSample> threads = List.copyOf(samples.values());
    for (RuntimeProbe runtime : RUNTIMES) {
      threads = runtime.refine(process, threads);
    }
    return threads;
  }

  private ThreadSample sample(SleepingThreads sleeping, int tid) {
    Sighting first = Objects.requireNonNull(sightings.get(tid));
    int id = first.ownId();
    boolean hasSlept = sleeping.hasSlept(tid, first);
    boolean isInSameCall = sleeping.isInSameCall(glibc, tid, first);
    boolean mayStop = depth == Depth.LAST || (depth == Depth.FULL && stuck.contains(id));
    Sighting sighting =
        (hasSlept || isInSameCall) && mayStop
            ? sleeping.learnExactStack(process, tid, first)
            : first;
    sightings.put(tid, sighting);
    List<Frame> stack =
        Interposers.removeFrom(sleeping.stackOf(process, tid, sighting, depth.isOverview()));
    Wait wait = sleeping.waitOf(glibc, sighting, hasSlept || isInSameCall, stack);
    // A wake-up may have ended a wait that the shim does not count, and a loop begun another.
    if (isInSameCall
        && (!wait.owners().isEmpty() || wait.resource().kind() == Resource.Kind.LOCK)) {
      mustStay.put(
          tid, end -> sighting.isSameCall(end) && glibc.stateOf(id).equals(process.shimState(id)));
    } else if (hasSlept && !(depth.isOverview() && napsInFutex(sighting))) {
      mustStay.put(tid, sighting::isSameSleep);
    } else {
      wait = sleeping.waitOf(glibc, sighting, false, stack);
    }
    return new ThreadSample(id, sighting.status().name(), wait, glibc.holdsOf(id), stack);
  }

  // Two looks in quick succession can fall into one nap of a wait that repeats, as the GIL's does.
  private static boolean napsInFutex(Sighting sighting) {
    SystemCall call = sighting.call();
    return call != null && call.isTimedFutexWait();
  }

  Handlers handlers(List<ThreadSample> threads) {
    // A signal that every thread blocks, as one does inside its handler, cannot arrive.
    long deliverable =
        sightings.values().stream()
            .mapToLong(each -> each.status().caughtSignals() & ~each.status().blockedSignals())
            .reduce(0, (all, one) -> all | one);
    return Handlers.sort(process, deliverable, threads, RUNTIMES);
  }

  /** {@code after} was seen when everything else had been read. */
  Event.Snapshot snapshot(
      List<ThreadSample> described,
      Handlers handlers,
      Map<Integer, Sighting> after,
      RunningThreads running) {
    List<ThreadSample> threads = withoutWaitsOfMovers(described, after);
    int first = sightings.keySet().iterator().next();
    return new Event.Snapshot(
        Names.fileName(process.executable()),
        handlers.caught(),
        (handlers.caught() & Signals.CHILD) != 0 && process.view().hasChildren(),
        process.mappings().hasDevice(),
        forked,
        sightings.keySet().containsAll(after.keySet()),
        threads,
        handlers.program(),
        false,
        forked && Inheritance.idlesOnItsOwn(process, threads, running.mayWantLock(first)),
        Background.NONE);
  }

  // Whoever has run since the start of this look may have changed what was read.
  private List<ThreadSample> withoutWaitsOfMovers(
      List<ThreadSample> threads, Map<Integer, Sighting> after) {
    Set<Integer> moved = new HashSet<>();
    sightings.forEach(
        (tid, sighting) -> {
          Sighting end = after.get(tid);
          if (end == null || !mustStay.getOrDefault(tid, any -> true).test(end)) {
            moved.add(sighting.ownId());
          }
        });
    return threads.stream()
        .map(
            thread ->
                moved.contains(thread.tid())
                        && thread.waiting().state() != Wait.State.HOUSEKEEPING
                        && !(depth.isOverview() && thread.waiting().state() == Wait.State.EXTERNAL)
                    ? thread.with(Wait.of(Wait.State.RUNNING, ""))
                    : thread)
        .toList();
  }

  /** The signals that a handler or a waiting thread would act on, while these threads are stuck. */
  long signalsActedOn(Event.Snapshot snapshot, Set<Integer> stuckNow) {
    long signals = snapshot.caughtSignals();
    for (Sighting each : sightings.values()) {
      SystemCall call = each.call();
      signals |= call == null ? 0 : call.awaitedSignals(process.memory());
      // A live thread may block the signal only for now, as it does inside the handler.
      signals |= stuckNow.contains(each.ownId()) ? 0 : each.status().caughtSignals();
    }
    return signals;
  }
}
