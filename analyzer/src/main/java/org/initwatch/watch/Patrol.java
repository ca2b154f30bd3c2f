package org.initwatch.watch;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;
import org.initwatch.event.Printable;
import org.initwatch.model.ProcessImage;
import org.initwatch.probe.Probe;
import org.initwatch.probe.Procfs;
import org.initwatch.probe.Valgrind;
import org.initwatch.rules.Deadlocks;
import org.jspecify.annotations.Nullable;

/** Probes the processes of a tree, and logs a snapshot of any that is deadlocked. */
final class Patrol {
  private final Recording recording;
  private final Probe.Tools tools;
  private final Map<Integer, Probe> probes = new HashMap<>();
  private final Set<Integer> deadlocked = new HashSet<>();
  private final Set<Integer> recordedCycles = new HashSet<>();
  private boolean lead;

  Patrol(Recording recording, Probe.Tools tools) {
    this.recording = recording;
    this.tools = tools;
  }

  /** Whether a process is newly found deadlocked. */
  boolean round(List<Integer> pids) {
    probes.keySet().retainAll(new HashSet<>(pids));
    boolean found = false;
    for (int pid : pids) {
      // A process that is gone by the next round is not worth a look.
      Probe probe = probes.putIfAbsent(pid, new Probe(pid, tools));
      if (probe != null
          && !deadlocked.contains(pid)
          && !probe.isUnchanged()
          && isDeadlocked(pid, probe)) {
        deadlocked.add(pid);
        found = true;
      }
    }
    return found;
  }

  private boolean isDeadlocked(int pid, Probe probe) {
    ProcessImage image = imageOf(pid);
    Event.Snapshot snapshot = probe.look(image, Probe.Depth.LIGHT);
    lead |= probe.hasLead();
    noteRefusals(pid, probe);
    if (probe.wasDenied() && image != null) {
      // The record that ends a wait comes a moment after the wait, so look twice.
      if (Deadlocks.areRecordedIn(image) && !recording.lostRecords()) {
        return !recordedCycles.add(pid);
      }
      recordedCycles.remove(pid);
    }
    if (snapshot == null || !Deadlocks.areIn(snapshot, image)) {
      return false;
    }
    recording.drain();
    image = imageOf(pid);
    snapshot = probe.look(image, Probe.Depth.FULL);
    noteRefusals(pid, probe);
    if (snapshot == null || !Deadlocks.areIn(snapshot, image)) {
      return false;
    }
    recording.add(idInLog(pid), snapshot);
    return true;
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
  void takeStock(int pid, Probe.Depth depth) {
    Probe probe = probes.computeIfAbsent(pid, unused -> new Probe(pid, tools));
    Event.Snapshot snapshot = deadlocked.contains(pid) ? null : probe.look(imageOf(pid), depth);
    noteRefusals(pid, probe);
    if (snapshot != null) {
      recording.add(idInLog(pid), snapshot);
    }
  }

  private void noteRefusals(int pid, Probe probe) {
    probe.limits().forEach(limit -> recording.gap(Loss.PROBE, limit));
    String remedy =
        " To allow it, run as the same user with kernel.yama.ptrace_scope at most 1, or give the container --cap-add=SYS_PTRACE.";
    if (probe.wasDenied()) {
      recording.gap(
          Loss.PROBE,
          "the threads of "
              + Procfs.status(pid, pid).name()
              + " may not be read through /proc, so only cycles of recorded locks can be found: no spins, condition waits or stacks."
              + remedy);
    } else if (tools.tracingWasRefused()) {
      recording.gap(
          Loss.PROBE,
          "ptrace was refused, or a debugger is attached, so a spinning thread cannot be told from a working one."
              + remedy);
    }
  }

  /** The pid that a process knows itself by, which differs in a pid namespace of its own. */
  static int idInLog(int pid) {
    int own = Procfs.status(pid, pid).ownId();
    return own == 0 ? pid : own;
  }

  // After an exec without the shim, or with a reused pid, the latest image is another program's.
  private @Nullable ProcessImage imageOf(int pid) {
    ProcessImage image = recording.run().image(idInLog(pid));
    String executable = Printable.of(Procfs.executable(pid)).replace(" (deleted)", "");
    return image != null
            && (executable.isEmpty()
                || image.start().executable().isEmpty()
                || isEmulated(pid, image)
                || image.start().executable().replace(" (deleted)", "").equals(executable))
        ? image
        : null;
  }

  private static boolean isEmulated(int pid, ProcessImage image) {
    return Valgrind.isTool(Procfs.executable(pid))
        && Procfs.read(pid, "maps").contains(image.start().executable());
  }
}
