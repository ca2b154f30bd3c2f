package org.initwatch.watch;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.probe.Depth;
import org.initwatch.process.ThreadStatus;
import org.initwatch.process.live.Procfs;
import org.initwatch.process.live.PtraceTracer;
import org.initwatch.store.LogFolders;
import org.initwatch.store.journal.Journal;
import org.initwatch.store.queue.LogWriter;
import org.jspecify.annotations.Nullable;

/** Diagnoses a running process and its descendants from outside, and leaves them as they are. */
public final class Attachment {
  private static final int ROUNDS = 7;
  private static final int ROUNDS_FOR_A_SPIN = 25;
  private static final int ROUNDS_AFTER_A_LEAD = 4;
  private static final long ROUND_GAP = 200_000_000;

  private Attachment() {}

  /** With a {@code log} folder, what was seen is also stored there. */
  public static Analysis diagnose(int pid, @Nullable Path log, @Nullable Duration limit) {
    requireAccess(pid);
    PtraceTracer tracer = new PtraceTracer(tid -> {});
    try (Recording recording = new Recording()) {
      LogWriter writer =
          log == null ? null : new LogWriter(LogFolders.create(log, "attach-" + pid));
      recording.follow(journalOf(pid), writer);
      recording.add(
          pid,
          new Event.RunStart(
              System.currentTimeMillis(),
              Procfs.hostName(),
              "",
              Procfs.executable(pid),
              List.of(),
              List.of()));
      recording.drain();
      ProcessTree tree = ProcessTree.from(pid);
      Patrol patrol = new Patrol(recording, new LiveProcesses(tracer));
      long start = System.nanoTime();
      long lastRound = start;
      boolean found = false;
      int rounds = ROUNDS;
      for (int round = 0;
          !found
              && Procfs.isAlive(pid)
              && (round < rounds || (limit != null && System.nanoTime() - start < limit.toNanos()));
          round++) {
        LockSupport.parkNanos(
            round == 0 ? 0 : Math.max(ROUND_GAP / 2, lastRound + ROUND_GAP - System.nanoTime()));
        lastRound = System.nanoTime();
        recording.drain();
        found = patrol.round(tree.members());
        if (patrol.followsSpin()) {
          rounds = Math.min(ROUNDS_FOR_A_SPIN, Math.max(rounds, round + ROUNDS_AFTER_A_LEAD));
        }
      }
      if (!found && limit != null) {
        patrol.takeStock(tree.livingMembers(), Depth.SURVEY, new Event.Timeout(limit.toMillis()));
      } else if (!found) {
        patrol.survey(tree.members(), Depth.SURVEY, 0).forEach(recording::add);
      }
      for (int round = 0; tracer.releaseLateThreads() && round < ROUNDS; round++) {
        LockSupport.parkNanos(ROUND_GAP);
      }
      Analysis analysis = patrol.analyse();
      recording.flush(true);
      return analysis;
    }
  }

  private static void requireAccess(int pid) {
    ThreadStatus status = Procfs.status(pid, pid);
    if (!Procfs.isAlive(pid)) {
      throw new Failure("there is no process " + pid);
    }
    if (status.processId() != pid) {
      throw new Failure(
          pid + " is a thread of process " + status.processId() + ". Attach to that.");
    }
    if (Procfs.threads(pid).stream()
        .allMatch(tid -> Procfs.read(pid, "task/" + tid + "/syscall").isEmpty())) {
      throw new Failure(
          "no permission to inspect process "
              + pid
              + ". Run as root, or as its user with kernel.yama.ptrace_scope=0; a container needs --cap-add=SYS_PTRACE.");
    }
  }

  // A process under `record` has a journal that says what its threads hold and have begun.
  private static @Nullable Journal journalOf(int pid) {
    String path = Procfs.variable(pid, "INITWATCH_JOURNAL");
    try {
      Journal journal =
          path.isEmpty() ? null : Journal.open(Path.of("/proc/" + pid + "/root" + path), 0, false);
      if (journal != null && journal.hasWatcher()) {
        journal.close();
        return null;
      }
      return journal;
    } catch (Failure unreadable) {
      return null;
    }
  }
}
