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
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Signals;
import org.initwatch.probe.hotspot.HotSpotProbe;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one process again and again. A thread counts as waiting only when it has stayed so from
 * one look to the end of the next, so a snapshot shows waits that all held at one moment.
 */
public final class Probe {
  private static final List<RuntimeProbe> RUNTIMES =
      List.of(new OpenMpProbe(), new CPythonProbe(), new BackoffLockProbe(), new HotSpotProbe());
  private static final int SKIP_LIMIT = 40;
  private static final int LOOKS_AT_LOCK_WAIT = 12;
  private static final int NAP_RETRIES = 10;
  private static final long RESLEEP_NANOS = 200_000_000;

  private final int pid;
  private final Tools tools;
  private Map<Integer, Sighting> previous = Map.of();
  private final Map<Integer, CachedStack> stacks = new HashMap<>();
  private final RunningThreads running;
  private List<String> lastSleeps = List.of();
  private int unchangedLooks;
  private boolean waitsForLock;
  private boolean denied;
  private List<String> limits = List.of();

  /** What the probes of all processes share. */
  public static final class Tools {
    final ElfFiles files = new ElfFiles();
    final Tracer tracer = new Tracer();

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

  /** How much a look may disturb. */
  public enum Depth {
    /** Stops only running threads that something may hinge on. */
    LIGHT,
    /** Also stops threads in futex waits, which cannot tell, and adds names and source lines. */
    FULL,
    /** Stops every running thread too, for a process about to be killed or asked about. */
    FINAL
  }

  private record Sighting(Procfs.Status status, @Nullable SystemCall call) {
    boolean isRunning() {
      return call == null && !status.isStopped();
    }

    boolean isSameSleep(@Nullable Sighting other) {
      return other != null
          && call != null
          && call.equals(other.call)
          && status.switches() == other.status.switches()
          && status.state() == other.status.state();
    }

    boolean isSamePlace(@Nullable Sighting other) {
      return other != null
          && call != null
          && other.call != null
          && call.stack() == other.call.stack()
          && call.pc() == other.call.pc();
    }
  }

  private record CachedStack(Sighting sighting, List<Frame> frames) {}

  public Probe(int pid, Tools tools) {
    this.pid = pid;
    this.tools = tools;
    this.running = new RunningThreads(tools.tracer);
  }

  /** Whether it has seen something that the next look should soon confirm. */
  public boolean hasLead() {
    return running.hasNewSpin() || waitsForLock;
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
    return unchangedLooks > (waitsForLock ? LOOKS_AT_LOCK_WAIT : 2);
  }

  /** Null if the process has ended or may not be read. */
  public Event.@Nullable Snapshot look(@Nullable ProcessImage image, Depth depth) {
    Map<Integer, Sighting> now = sight();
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

  private Map<Integer, Sighting> sight() {
    Map<Integer, Sighting> sightings = new LinkedHashMap<>();

    for (int tid : Procfs.threads(pid)) {
      Sighting sighting = sight(tid);
      // Between two naps, as in a wait for the GIL, a busy machine leaves a thread runnable for
      // long.
      for (int retry = 0;
          retry < NAP_RETRIES && sighting.call == null && waitsForLock && wasNapping(tid);
          retry++) {
        LockSupport.parkNanos(2_000_000);
        sighting = sight(tid);
      }
      if (!sighting.status.hasEnded()) {
        sightings.put(tid, sighting);
      }
    }
    return sightings;
  }

  private boolean wasNapping(int tid) {
    Sighting before = previous.get(tid);
    return before != null && before.call != null && before.call.isTimedFutexWait();
  }

  private Sighting sight(int tid) {
    return new Sighting(
        Procfs.status(pid, tid), SystemCall.parse(Procfs.read(pid, "task/" + tid + "/syscall")));
  }

  private Event.Snapshot snapshot(ProbedProcess process, Map<Integer, Sighting> now, Depth depth) {
    Set<Integer> asleep = new HashSet<>();
    Map<Integer, List<Frame>> frames = new HashMap<>();
    Unwinder unwinder = new Unwinder(process);
    for (Map.Entry<Integer, Sighting> each : now.entrySet()) {
      if (each.getValue().isSameSleep(previous.get(each.getKey()))) {
        asleep.add(each.getKey());
      }
      frames.put(
          each.getKey(), sleepingStack(unwinder, each, asleep.contains(each.getKey()), depth));
    }
    stacks.keySet().retainAll(asleep);

    Map<Integer, ShimState> states = new LinkedHashMap<>();
    now.values()
        .forEach(
            each -> states.put(each.status.ownId(), ShimState.read(process, each.status.ownId())));
    GlibcWaits glibc = new GlibcWaits(process, states);
    Map<Integer, ThreadSample> samples = new LinkedHashMap<>();
    now.forEach(
        (tid, sighting) -> {
          int id = sighting.status.ownId();
          List<Frame> stack = frames.getOrDefault(tid, List.of());
          samples.put(
              tid,
              new ThreadSample(
                  id,
                  sighting.status.name(),
                  waitOf(glibc, sighting, asleep.contains(tid), stack),
                  glibc.holdsOf(id),
                  stack));
        });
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
        depth);

    List<ThreadSample> threads = GlibcWaits.linkConditionWaiters(List.copyOf(samples.values()));
    // A signal that every thread blocks, as one does inside its handler, cannot arrive.
    long caught =
        now.values().stream()
            .mapToLong(each -> each.status.caughtSignals() & ~each.status.blockedSignals())
            .reduce(0, (all, one) -> all | one);
    for (RuntimeProbe runtime : RUNTIMES) {
      threads = runtime.refine(process, threads);
      caught &= ~runtime.ownSignals(process);
    }

    // Whoever has run since the start of this look may have changed what was read.
    Map<Integer, Sighting> after = sight();
    Set<Integer> moved = new HashSet<>();
    now.forEach(
        (tid, sighting) -> {
          if (!after.containsKey(tid)
              || (asleep.contains(tid) && !sighting.isSameSleep(after.get(tid)))) {
            moved.add(sighting.status.ownId());
          }
        });
    threads =
        threads.stream()
            .map(
                thread ->
                    moved.contains(thread.tid())
                            && thread.waiting().state() != Wait.State.HOUSEKEEPING
                        ? thread.with(Wait.of(Wait.State.RUNNING, ""))
                        : thread)
            .toList();
    previous = after;
    waitsForLock =
        threads.stream()
            .map(ThreadSample::waiting)
            .anyMatch(wait -> !wait.owners().isEmpty() && wait.resource() != Resource.THREAD);
    limits = process.limits();
    boolean hasChildren = (caught & Signals.CHILD) != 0 && !Procfs.children(pid).isEmpty();
    return new Event.Snapshot(
        Names.fileName(Procfs.executable(now.keySet().iterator().next())),
        caught,
        hasChildren,
        process.mappings().all().stream().anyMatch(Mappings.Mapping::isDevice),
        forked,
        now.keySet().containsAll(after.keySet()),
        depth == Depth.LIGHT ? threads : enrich(process, threads));
  }

  private List<Frame> sleepingStack(
      Unwinder unwinder, Map.Entry<Integer, Sighting> thread, boolean asleep, Depth depth) {
    int tid = thread.getKey();
    Sighting sighting = thread.getValue();
    SystemCall call = sighting.call;
    if (call == null || !(sighting.isSamePlace(previous.get(tid)) || depth == Depth.FINAL)) {
      return List.of();
    }
    if (depth != Depth.LIGHT
        && asleep
        && call.isUntimedFutexWait()
        && !sighting.status.isStopped()) {
      List<Frame> exact =
          tools.tracer.whileStopped(tid, stop -> unwinder.unwind(Registers.of(stop.registers())));
      if (exact != null) {
        thread.setValue(backAsleep(tid, call));
        stacks.put(tid, new CachedStack(thread.getValue(), exact));
        return exact;
      }
    }
    CachedStack cached = stacks.get(tid);
    if (cached == null || !sighting.isSameSleep(cached.sighting)) {
      cached = new CachedStack(sighting, unwinder.unwind(Registers.of(call.stack(), call.pc())));
      stacks.put(tid, cached);
    }
    return cached.frames;
  }

  // A thread that wakes up somewhere else is left as running.
  private Sighting backAsleep(int tid, SystemCall call) {
    long start = System.nanoTime();
    Sighting sighting = sight(tid);
    while (System.nanoTime() - start < RESLEEP_NANOS
        && (sighting.status.state() != 'S' || !sighting.isSameSleep(sight(tid)))) {
      LockSupport.parkNanos(100_000);
      sighting = sight(tid);
    }
    return call.equals(sighting.call) ? sighting : new Sighting(sighting.status, null);
  }

  private static Wait waitOf(
      GlibcWaits glibc, Sighting sighting, boolean asleep, List<Frame> frames) {
    SystemCall call = sighting.call;
    if (sighting.status.isStopped()) {
      return Wait.of(Wait.State.STOPPED, "");
    }
    if (call == null) {
      return Wait.of(Wait.State.RUNNING, "");
    }
    String name = X86.systemCallName(call.number());
    boolean interruptible = asleep && sighting.status.state() == 'S';
    if (interruptible && call.isUntimedFutexWait()) {
      return glibc.blocked(sighting.status.ownId(), call, frames);
    }
    if (interruptible && call.isPause()) {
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
