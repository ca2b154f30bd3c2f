package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.initwatch.event.Background;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.runtime.Stacks;

/** One look at a Python process: turns what glibc shows of its threads into what Python means. */
final class PythonSurvey {
  private final Interpreters python;
  private final boolean isForReport;
  private final ThreadObjects threadObjects;
  private final ForkRemains fork;
  private final Variables variables;
  private final Providers providers;
  private final List<ThreadSample> given;

  /** Those that a fork left behind are here too, until the end. */
  private final Map<Integer, ThreadSample> samples = new LinkedHashMap<>();

  PythonSurvey(Interpreters python, List<ThreadSample> threads) {
    this.python = python;
    this.given = threads;
    isForReport = python.process().isForReport();
    threadObjects = new ThreadObjects(python);
    fork = new ForkRemains(python);
    variables = new Variables(python);
    providers = new Providers(python, variables);
    threads.forEach(thread -> samples.put(thread.tid(), thread));
  }

  /** Python's own locks let the main thread run its signal handlers, and give way to Ctrl-C. */
  static boolean givesWayToSignals(ThreadSample thread, List<ThreadSample> threads) {
    return thread.tid() == threads.get(0).tid() && !Stacks.isCalledByLoader(thread.frames());
  }

  List<ThreadSample> describe() {
    if (isForReport) {
      fork.threads().forEach(lost -> samples.put(lost.tid(), leftBehind(lost)));
      Stream.concat(python.threads().stream(), fork.threads().stream())
          .forEach(thread -> update(thread.tid(), sample -> withSource(sample, thread)));
    }
    Gil.allOf(python).forEach(this::addGil);
    addWaits();
    if (isForReport) {
      numberNamesakes();
      python.process().noteBackground(background());
    }
    return samples.values().stream().filter(sample -> sample.tid() > 0).toList();
  }

  // What is damaged in one thread must not cost the others.
  private void update(int tid, UnaryOperator<ThreadSample> change) {
    samples.computeIfPresent(
        tid, (unused, sample) -> unlessDamaged(() -> change.apply(sample)).orElse(sample));
  }

  private static ThreadSample leftBehind(PyThread lost) {
    return new ThreadSample(lost.tid(), "", Wait.of(Wait.State.STOPPED, ""), List.of(), List.of());
  }

  private ThreadSample withSource(ThreadSample sample, PyThread thread) {
    String name = threadObjects.nameOf(thread);
    if (name.isEmpty()
        && sample.tid() == given.get(0).tid()
        && sample.name().startsWith("python")) {
      name = "MainThread";
    }
    ThreadSample named = name.isEmpty() ? sample : sample.withName(name);
    return thread.frames() == null
        ? named
        : named.withSource(stackOf(sample.frames(), Calls.of(thread.frames())));
  }

  private List<Frame> stackOf(List<Frame> nativeFrames, List<SourceStack.Call> calls) {
    return SourceStack.of(nativeFrames, calls, python.binary().object().path());
  }

  private void addGil(Gil gil) {
    if (!isForReport && given.stream().noneMatch(each -> gil.isAwaitedBy(each.waiting()))) {
      return;
    }
    ThreadSample holder =
        python.withState(gil.holder()).map(thread -> samples.get(thread.tid())).orElse(null);
    if (holder != null) {
      update(holder.tid(), it -> it.holding(new Hold(PythonResources.GIL, gil.condition(), 0, 0)));
      samples.replaceAll(
          (tid, sample) ->
              tid != holder.tid() && gil.isAwaitedBy(sample.waiting())
                  ? sample.with(gil.waitFor(holder))
                  : sample);
    }
  }

  private void addWaits() {
    Map<PyThread, Sleep> sleeps = new LinkedHashMap<>();
    for (ThreadSample sample : samples.values()) {
      Sleep sleep = Sleep.of(python, sample);
      boolean matters =
          sleep != null
              && (isForReport || !sleep.isTimed() || python.objects().layout().isFreeThreaded());
      PyThread thread = matters ? python.thread(sample.tid()) : null;
      if (thread != null) {
        sleeps.put(thread, Objects.requireNonNull(sleep));
      }
    }
    WorldStop world = new WorldStop(python, sleeps);
    Map<PyThread, Sleep> others = new LinkedHashMap<>();
    sleeps.forEach(
        (thread, sleep) ->
            unlessDamaged(() -> world.waitOf(thread, sleep))
                .ifPresentOrElse(
                    wait -> update(thread.tid(), sample -> sample.with(wait)),
                    () -> others.put(thread, sleep)));
    List<ThreadSample> live = samples.values().stream().filter(it -> it.tid() > 0).toList();
    PythonWaits waits = new PythonWaits(python, variables, threadObjects, fork, live);
    others.forEach(
        (thread, sleep) -> {
          List<Frame> frames = Objects.requireNonNull(samples.get(thread.tid())).frames();
          add(
              thread,
              sleep,
              unlessDamaged(() -> waits.of(thread, sleep, frames))
                  .orElse(
                      new PythonWaits.Found(
                          PythonResources.INNER_LOCK, sleep.futex(), "", null, false)));
        });
  }

  private void add(PyThread thread, Sleep sleep, PythonWaits.Found found) {
    if (sleep.isTimed() && found.resource() == PythonResources.INNER_LOCK) {
      return; // It may be a wait for a GIL that has just been dropped.
    }
    if (isForReport) {
      unlessDamaged(() -> providers.of(thread, found))
          .orElse(List.of())
          .forEach(python.process()::noteClue);
    }
    Claims.Claim holder = found.holder();
    List<Integer> owners =
        holder != null && found.isSure() ? List.of(holder.thread().tid()) : List.of();
    update(
        thread.tid(),
        sample ->
            sample.with(
                new Wait(
                    sleep.isTimed()
                        ? Wait.State.EXTERNAL
                        : owners.isEmpty() && givesWayToSignals(sample, given)
                            ? Wait.State.PAUSED
                            : Wait.State.BLOCKED,
                    found.resource(),
                    found.address(),
                    owners,
                    found.label())));
    if (holder != null && found.resource() != Resource.THREAD) {
      update(
          holder.thread().tid(),
          sample ->
              sample.holding(
                  new Hold(
                      found.resource(),
                      found.address(),
                      0,
                      placeOf(sample, holder.frame()),
                      holder.line())));
    }
  }

  // Two threads in one function know two locks by one name.
  private void numberNamesakes() {
    Map<String, List<Long>> addresses = new HashMap<>();
    samples.values().stream()
        .map(ThreadSample::waiting)
        .filter(wait -> wait.resource().language() == Language.PYTHON && !wait.label().isEmpty())
        .forEach(
            wait ->
                addresses.merge(
                    wait.label(),
                    List.of(wait.address()),
                    (old, one) -> Stream.concat(old.stream(), one.stream()).distinct().toList()));
    samples.replaceAll(
        (tid, sample) -> {
          Wait wait = sample.waiting();
          List<Long> all = addresses.getOrDefault(wait.label(), List.of());
          return all.size() > 1 && all.contains(wait.address())
              ? sample.with(wait.withLabel(wait.label() + " #" + (all.indexOf(wait.address()) + 1)))
              : sample;
        });
  }

  private static long placeOf(ThreadSample sample, int frame) {
    return frame < 0
        ? 0
        : sample.sourceFrames().stream()
            .filter(each -> each.language() == Language.PYTHON)
            .skip(frame)
            .mapToLong(Frame::stack)
            .findFirst()
            .orElse(0);
  }

  private Background background() {
    String test =
        python.threads().stream()
            .flatMap(thread -> unlessDamaged(() -> Calls.testOf(python, thread)).stream())
            .filter(name -> !name.isEmpty())
            .findFirst()
            .orElse("");
    List<SourceStack.Call> site =
        unlessDamaged(() -> fork.site(python.thread(given.get(0).tid()))).orElse(List.of());
    return new Background(
        test,
        stackOf(List.of(), site),
        samples.values().stream().filter(sample -> sample.tid() < 0).toList());
  }
}
