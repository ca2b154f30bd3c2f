package org.initwatch.watch;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.analysis.waits.Deadlocks;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;
import org.initwatch.model.ProcessImage;
import org.initwatch.probe.Allowance;
import org.initwatch.probe.Depth;
import org.initwatch.probe.Probe;
import org.initwatch.process.ProcessView;
import org.initwatch.process.live.PtraceTracer;
import org.initwatch.runtime.ElfFiles;
import org.jspecify.annotations.Nullable;

/** Probes the processes of a tree, and logs a snapshot of any that is deadlocked. */
final class Patrol {
  private static final long TRACING_NANOS = 3_000_000_000L;

  private final Recording recording;
  private final Processes processes;
  private final Allowance tracing = new Allowance();
  private final ElfFiles files = new ElfFiles();
  private final Map<Integer, Probe> probes = new HashMap<>();
  private final Set<Integer> deadlocked = new HashSet<>();
  private final Set<Integer> recordedCycles = new HashSet<>();
  private boolean lead;

  /** The processes of a machine. */
  interface Processes {
    ProcessView view(int pid);

    /** Whether the image is of the program that the process runs now. */
    boolean runs(int pid, ProcessImage image);

    /** Why the last thread that had to be stopped could not be, or empty. */
    String whyNotTraced();
  }

  Patrol(Recording recording, Processes processes) {
    this.recording = recording;
    this.processes = processes;
  }

  /** With the symbols that the probes have kept of libraries that are gone. */
  Analysis analyse() {
    return Resolver.analyse(recording, files);
  }

  /** Whether a process is newly found deadlocked. The analysis then has a finding for it. */
  boolean round(List<Integer> pids) {
    probes.keySet().retainAll(new HashSet<>(pids));
    boolean found = false;
    for (int pid : pids) {
      // A process that is gone by the next round is not worth a look.
      Probe probe = probes.get(pid);
      if (probe == null) {
        probes.put(pid, newProbe(pid));
      } else if (!deadlocked.contains(pid) && !probe.isUnchanged() && isDeadlocked(pid, probe)) {
        deadlocked.add(pid);
        found = true;
      }
    }
    return found;
  }

  private Probe newProbe(int pid) {
    return new Probe(processes.view(pid), files, Deadlocks::stuckIn, tracing);
  }

  private boolean isDeadlocked(int pid, Probe probe) {
    Event.Snapshot snapshot = look(pid, probe, Depth.LIGHT);
    lead |= probe.hasLead();
    if (probe.wasDenied()) {
      snapshot = recordedDeadlock(pid);
    } else if (showsDeadlock(pid, snapshot)) {
      recording.drain();
      snapshot = look(pid, probe, Depth.FULL);
    }
    if (snapshot == null || !showsDeadlock(pid, snapshot)) {
      return false;
    }
    recording.add(idInLog(pid), snapshot);
    return true;
  }

  private boolean showsDeadlock(int pid, Event.@Nullable Snapshot snapshot) {
    return snapshot != null && Deadlocks.areIn(snapshot, imageOf(pid));
  }

  // It is logged as a snapshot, so that no later gap can take the ground from under a kill.
  private Event.@Nullable Snapshot recordedDeadlock(int pid) {
    ProcessImage image = imageOf(pid);
    if (image == null
        || recording.lostRecords()
        || !Deadlocks.areRecordedIn(recording.run(), image)) {
      recordedCycles.remove(pid);
      return null;
    }
    // The record that ends a wait comes a moment after the wait, so look twice.
    if (recordedCycles.add(pid)) {
      return null;
    }
    analyse();
    return Deadlocks.recordedSnapshot(recording.run(), image);
  }

  /** Whether the last round saw something that the next should soon confirm. */
  boolean takeLead() {
    boolean had = lead;
    lead = false;
    return had;
  }

  boolean followsSpin() {
    return probes.values().stream().anyMatch(Probe::followsSpin);
  }

  /** Logs where every thread of a process stands. */
  void takeStock(int pid, Depth depth) {
    Probe probe = probes.computeIfAbsent(pid, this::newProbe);
    Event.Snapshot snapshot = deadlocked.contains(pid) ? null : look(pid, probe, depth);
    if (snapshot != null) {
      recording.add(idInLog(pid), snapshot);
    }
  }

  /** Logs that these processes have passed a limit, and where each stands. */
  void takeStock(List<Integer> pids, Depth depth, Event.Timeout timeout) {
    tracing.renew(TRACING_NANOS);
    for (int pid : pids) {
      takeStock(pid, depth);
      recording.add(idInLog(pid), timeout);
    }
    tracing.renew(0);
  }

  /** Where these processes stand, by their ids in the log. It logs nothing. */
  Map<Integer, Event.Survey> survey(List<Integer> pids, Depth depth, long stillMillis) {
    tracing.renew(TRACING_NANOS);
    Map<Integer, Event.Survey> surveys = new LinkedHashMap<>();
    for (int pid : pids) {
      Probe probe = probes.computeIfAbsent(pid, this::newProbe);
      // A gap would make a clean run incomplete, for a look that nobody asked for.
      Event.Snapshot snapshot =
          depth == Depth.GLANCE ? probe.look(imageOf(pid), depth) : look(pid, probe, depth);
      if (snapshot != null) {
        surveys.put(idInLog(pid), new Event.Survey(snapshot, stillMillis));
      }
    }
    tracing.renew(0);
    return surveys;
  }

  /** Since the last call. */
  boolean hasProgressed(int pid, boolean mayKill) {
    return probes.computeIfAbsent(pid, this::newProbe).hasProgressed(imageOf(pid), mayKill);
  }

  boolean hasProgressedOutside(int pid) {
    return probes.computeIfAbsent(pid, this::newProbe).hasProgressedOutside();
  }

  private Event.@Nullable Snapshot look(int pid, Probe probe, Depth depth) {
    Event.Snapshot snapshot = probe.look(imageOf(pid), depth);
    probe.limits().forEach(limit -> recording.gap(Loss.PROBE, limit));
    if (probe.wasDenied()) {
      recording.gap(
          Loss.PROBE,
          "the threads of "
              + processes.view(pid).status(pid).name()
              + " may not be read through /proc, so only cycles of recorded locks can be found: no spins, condition waits or stacks. "
              + PtraceTracer.REMEDY);
    } else if (!processes.whyNotTraced().isEmpty()) {
      recording.gap(Loss.PROBE, processes.whyNotTraced());
    }
    return snapshot;
  }

  /** The pid that a process knows itself by, which differs in a pid namespace of its own. */
  int idInLog(int pid) {
    int own = processes.view(pid).status(pid).ownId();
    return own == 0 ? pid : own;
  }

  // After an exec without the shim, or with a reused pid, the latest image is another program's.
  private @Nullable ProcessImage imageOf(int pid) {
    ProcessImage image = recording.run().image(idInLog(pid));
    return image != null && processes.runs(pid, image) ? image : null;
  }
}
