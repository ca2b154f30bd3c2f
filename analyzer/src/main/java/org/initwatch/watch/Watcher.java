package org.initwatch.watch;

import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Event;
import org.initwatch.finding.Verdict;
import org.initwatch.policy.ExitStatus;
import org.initwatch.policy.Options;
import org.initwatch.probe.Depth;
import org.initwatch.process.live.Procfs;
import org.initwatch.process.live.PtraceTracer;
import org.initwatch.report.Reports;
import org.initwatch.store.LogFolders;
import org.initwatch.store.journal.Journal;
import org.initwatch.store.queue.LogWriter;
import org.jspecify.annotations.Nullable;

/** Follows a running command: drains its journal, probes its processes, and gives the verdict. */
public final class Watcher {
  private static final long FLUSH_GAP = 250_000_000;
  private static final long LONGEST_START = 60_000_000_000L;
  private static final int LAST_LOOKS = 3;
  private static final long LAST_LOOK_GAP = 100_000_000;

  private final long began = System.nanoTime();
  private final Pace pace = new Pace();
  private final Recording recording = new Recording();
  private final Path folder;
  private final WatchedCommand command;
  private final boolean temporary;
  private final boolean isSilent;
  private final Options options;
  private final Announcer announcer;
  private final Journal journal;
  private final PtraceTracer tracer;
  private final ProcessTree tree;
  private final Patrol patrol;
  private final Idleness idleness;
  private final Suspicions suspicions;
  private final long earlierMemoryKills = Procfs.memoryKills();
  private boolean hasKeptStall;

  private enum End {
    BY_ITSELF,
    DEADLOCKED,
    OVERDUE
  }

  /** What becomes of the run's log and findings. */
  public enum Mode {
    /** The log is removed if it shows nothing. */
    TEMPORARY,
    KEPT,
    /** It is kept for {@code prove}, which gives the verdict. */
    SILENT
  }

  public Watcher(Path folder, WatchedCommand command, Mode mode, Options options, PrintStream err) {
    this.folder = folder;
    this.command = command;
    this.temporary = mode == Mode.TEMPORARY;
    this.isSilent = mode == Mode.SILENT;
    this.options = options;
    announcer = new Announcer(options, err);
    journal = Journal.open(folder.resolve(Journal.FILE_NAME), 0, true);
    recording.follow(journal, new LogWriter(folder));
    tracer = new PtraceTracer(journal::noteStepped);
    tree = command.tree();
    patrol = new Patrol(recording, new LiveProcesses(tracer));
    idleness = new Idleness(patrol, options.stallAfter());
    suspicions = new Suspicions(recording, patrol, announcer);
  }

  /** Returns the exit status, or 0 where the command's own stands. */
  public int watch() {
    new Heartbeat(journal::showHeartbeat, tracer::nanosInStop).start();
    End end = End.BY_ITSELF;
    try (recording;
        Collector unused = collector()) {
      end = follow();
      // Whoever waits for an adopted JVM would not wait for the reports, so they come first.
      if (end != End.BY_ITSELF && !command.isAdopted()) {
        tree.kill(tracer::releaseLateThreads);
      }
      return conclude(end);
    } finally {
      if (end != End.BY_ITSELF && command.isAdopted()) {
        tree.kill(tracer::releaseLateThreads);
      }
    }
  }

  private @Nullable Collector collector() {
    Path shared = options.path("collect").orElse(null);
    if (shared == null) {
      return null;
    }
    recording.drain();
    return announcer.collect(shared, recording.run().start().epochMillis());
  }

  private End follow() {
    long nextFlush = System.nanoTime();
    while (!command.hasEnded(journal.claimsFinished(), pace.isPatrolDue())) {
      tracer.releaseLateThreads();
      recording.drain();
      long now = System.nanoTime();
      // A temporary log is most often thrown away, and until it is large the journal has it all.
      if (now - nextFlush >= 0 && (!temporary || announcer.hasTold())) {
        recording.flush(false);
        nextFlush = now + FLUSH_GAP;
      }
      if (pace.noteEvents(recording.run().eventCount())) {
        tree.noteChange();
      }
      if (pace.isPatrolDue() && pace.patrol(() -> patrol.round(tree.unguardedMembers()))) {
        boolean kills = options.killOnDeadlock();
        OtherRanks.await(recording, patrol, tree, kills ? Depth.LAST : Depth.SURVEY);
        if (kills) {
          recording.flush(false); // The evidence must outlast the process, whatever becomes of us.
          return End.DEADLOCKED;
        }
        Analysis analysis = patrol.analyse();
        recording.flush(false);
        announcer.tellAndKeep(analysis);
      }
      Event.Timeout passed = hasKeptStall ? null : passedLimit();
      if (passed != null) {
        takeStock(passed);
        if (options.killOnStall()) {
          return End.OVERDUE;
        }
        hasKeptStall = true;
        announcer.tell(patrol.analyse());
        recording.flush(false);
        announcer.say("the command is left running; end it with kill " + command.pid());
      }
      if (patrol.takeLead()) {
        pace.hurry();
      }
      pace.rest();
    }
    return End.BY_ITSELF;
  }

  private Event.@Nullable Timeout passedLimit() {
    Duration limit = options.stallAfter();
    boolean isStill = false;
    if (idleness.isDue()) {
      idleness.sample(limit == null ? tree.recentMembers() : tree.members());
      isStill = limit != null && Duration.ofNanos(idleness.allStillFor()).compareTo(limit) >= 0;
      if (!isStill) {
        suspicions.consider(tree, idleness);
      }
    }
    Duration passed = isStill ? limit : isOverdue() ? options.timeout() : null;
    return passed == null
        ? null
        : new Event.Timeout(passed.toMillis(), isStill, Procfs.memoryKills() - earlierMemoryKills);
  }

  private boolean isOverdue() {
    Duration limit = options.timeout();
    // The first record has the true start, unless the program has destroyed it.
    long logged = recording.run().startTime();
    long start = logged > 0 && logged < began && began - logged < LONGEST_START ? logged : began;
    return limit != null && Duration.ofNanos(System.nanoTime() - start).compareTo(limit) >= 0;
  }

  // A deadlock that was kept is the reason for the time-out, and needs no second.
  private void takeStock(Event.Timeout passed) {
    if (announcer.hasTold()) {
      return;
    }
    tree.noteChange();
    // A wait is known only from two looks, and the limit may have come before the first.
    for (int look = 0; look < LAST_LOOKS; look++) {
      if (patrol.round(tree.unguardedMembers())) {
        return;
      }
      LockSupport.parkNanos(LAST_LOOK_GAP);
    }
    recording.drain();
    patrol.takeStock(
        tree.livingMembers(), options.killOnStall() ? Depth.LAST : Depth.SURVEY, passed);
  }

  private int conclude(End end) {
    recording.drain();
    journal.losses().forEach(gap -> recording.add(0, gap));
    if (!announcer.hasTold()) {
      UnrecordedStart.explain(command, recording);
    }
    Analysis analysis = patrol.analyse();
    boolean keep = !temporary || !analysis.findings().isEmpty();
    if (keep) {
      recording.flush(true);
    }
    boolean hasHung = analysis.verdict().compareTo(Verdict.HAZARD) < 0;
    if (isSilent || (options.onlyLogsHazards() && !hasHung)) {
      tidyUp(true);
      return 0;
    }
    int status = announcer.tell(analysis);
    if (end != End.BY_ITSELF && command.isAdopted() && hasHung) {
      tidyUp(keep);
      announcer.tellOfKill(analysis.findings().get(0));
      return status;
    }
    if (status == 0 && end == End.DEADLOCKED) {
      announcer.say(
          "the command could not go on and was killed, so its status is that of SIGKILL.");
    }
    tidyUp(keep);
    return status == 0 && Reports.isTooIncomplete(analysis, options)
        ? ExitStatus.INCOMPLETE
        : status;
  }

  private void tidyUp(boolean keepLog) {
    if (!keepLog) {
      LogFolders.remove(folder);
    } else if (recording.isStored()) {
      LogFolders.remove(folder.resolve(Journal.FILE_NAME));
    }
    if (keepLog && temporary && Files.exists(folder)) {
      announcer.say("the log is kept in " + folder);
    }
  }
}
