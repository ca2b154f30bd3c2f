package org.initwatch.probe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.Rank;
import org.initwatch.process.FrozenProcess;
import org.initwatch.process.ShimState;
import org.initwatch.process.ThreadStatus;
import org.initwatch.process.UnreadableMemoryException;
import org.initwatch.process.Unwinder;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.glibc.Environment;
import org.initwatch.runtime.glibc.GlibcWaits;
import org.initwatch.runtime.glibc.Inheritance;
import org.initwatch.runtime.glibc.Interposers;
import org.initwatch.runtime.glibc.ThreadBlocks;

/**
 * The one look at a frozen process. All its threads were stopped together, so a futex wait needs no
 * second look: it holds if the futex still has the value that the thread waits on.
 */
public final class Moment {
  private final FrozenProcess view;
  private final ProbedProcess process;
  private final Map<Integer, Sighting> sightings = new LinkedHashMap<>();

  /** The {@code limits} say what could not be read. */
  public record Reading(List<Event> events, List<String> limits) {}

  /** The process's rank and its snapshot; nothing if its threads are lost. */
  public static Reading read(FrozenProcess view, ElfFiles files) {
    if (view.threads().isEmpty()) {
      return new Reading(List.of(), List.of());
    }
    Moment moment = new Moment(view, files);
    Event.Snapshot snapshot = moment.snapshot();
    List<Event> events = new ArrayList<>(moment.rankVariables());
    events.add(snapshot);
    return new Reading(events, moment.process.limits());
  }

  private Moment(FrozenProcess view, ElfFiles files) {
    this.view = view;
    process =
        new ProbedProcess(
            view, Objects.requireNonNull(view.open(view.threads().get(0))), null, files, true);
    Map<Integer, Integer> ownIds = ownIds();
    for (int tid : view.threads()) {
      ThreadStatus status = view.status(tid).withOwnId(ownIds.getOrDefault(tid, tid));
      sightings.put(tid, new Sighting(status, view.systemCall(tid)));
    }
    sightings.values().forEach(each -> process.noteSighting(each.status(), each.call()));
  }

  // gdb writes the ids that it sees. Locks have those of the process's own pid namespace.
  private Map<Integer, Integer> ownIds() {
    ThreadBlocks blocks = ThreadBlocks.on(view.architecture());
    Map<Integer, Integer> ids = new HashMap<>();
    view.threads()
        .forEach(tid -> ids.put(tid, blocks.ownerOf(process.memory(), view.controlBlockOf(tid))));
    return ids.values().stream().filter(id -> id > 0).distinct().count() == ids.size()
        ? ids
        : Map.of();
  }

  private Event.Snapshot snapshot() {
    List<ThreadSample> threads = samples();
    // Probes remember what they have learnt of a pid, and another core may have the same.
    List<RuntimeProbe> runtimes = Runtimes.newProbes();
    for (RuntimeProbe runtime : runtimes) {
      List<ThreadSample> given = threads;
      threads = unlessLost(() -> runtime.refine(process, given), given);
    }
    List<ThreadSample> refined = threads;
    boolean mayHaveAlarm = unlessLost(() -> AlarmSigns.areIn(process, refined, runtimes), false);
    List<ThreadSample> readable = ReadableStacks.of(process, threads);
    boolean forked = view.isForkWithoutExec();
    return new Event.Snapshot(
        Names.fileName(process.executable()),
        0,
        view.hasChildren(),
        process.mappings().hasDevice(),
        forked,
        view.isWhole(),
        readable,
        0,
        mayHaveAlarm,
        forked && Inheritance.idlesOnItsOwn(process, threads, true),
        process.background());
  }

  private <T> T unlessLost(Supplier<T> reading, T otherwise) {
    try {
      return reading.get();
    } catch (UnreadableMemoryException e) {
      process.noteLimit("the core lacks memory that would say more of its threads' waits");
      return otherwise;
    }
  }

  private List<ThreadSample> samples() {
    Map<Integer, ShimState> states = new LinkedHashMap<>();
    sightings.values().forEach(each -> states.put(each.ownId(), ShimState.NONE));
    GlibcWaits glibc = new GlibcWaits(process, states);
    SleepingThreads sleeping = new SleepingThreads(view);
    List<ThreadSample> samples = new ArrayList<>();
    sightings.forEach(
        (tid, sighting) -> {
          List<Frame> stack =
              Interposers.removeFrom(new Unwinder(process).unwind(view.registers(tid)));
          Wait wait =
              SpinSigns.stateOf(process, sighting, stack)
                  .map(state -> new Wait(state, Resource.SPIN_FLAG, 0, List.of(), ""))
                  .orElseGet(() -> sleeping.waitOf(glibc, sighting, true, stack));
          int id = sighting.ownId();
          ThreadSample sample =
              new ThreadSample(id, sighting.status().name(), wait, glibc.holdsOf(id), stack);
          samples.add(
              glibc.isOwnMutex(id, wait)
                  ? sample.holding(new Hold(Resource.MUTEX, wait.address(), 0, 0))
                  : sample);
        });
    return samples;
  }

  /** Those of the job launchers' variables that are set to a rank. */
  private List<Event.RankVariable> rankVariables() {
    return Rank.variables().stream()
        .map(name -> name + "=" + Environment.valueOf(process, name))
        .filter(Rank::isGivenBy)
        .map(Event.RankVariable::new)
        .toList();
  }
}
