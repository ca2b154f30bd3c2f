package org.initwatch.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;
import org.initwatch.log.Journal;
import org.initwatch.log.LogFolders;
import org.initwatch.log.LogWriter;
import org.initwatch.model.ProcessImage;
import org.initwatch.probe.MissingLibraries;
import org.initwatch.probe.Probe;
import org.initwatch.probe.Procfs;
import org.initwatch.report.Options;
import org.initwatch.report.Reports;
import org.initwatch.rules.Analysis;

/** Follows a running command: drains its journal, probes its processes, and gives the verdict. */
public final class Watcher {
  /** For the launcher, which knows whether the command passed. */
  private static final int EXIT_INCOMPLETE = 3;

  private static final long FLUSH_GAP = 250_000_000;
  private static final long LONGEST_START = 60_000_000_000L;
  private static final int LAST_LOOKS = 3;
  private static final long LAST_LOOK_GAP = 100_000_000;

  private final long began = System.nanoTime();
  private final Pace pace = new Pace();
  private final Path folder;
  private final int launcher;
  private final boolean temporary;
  private final Options options;
  private final PrintStream err;
  private final Journal journal;
  private final Probe.Tools tools;
  private final Recording recording;
  private final ProcessTree tree;
  private final Patrol patrol;
  private final int command;
  private boolean killedOnDeadlock;
  private boolean killAfterReports;

  /**
   * Prepares to watch.
   *
   * @param launcher the process whose descendants are watched, or a JVM whose agent started this
   * @param command not taken from the journal, where the program could change it
   * @param temporary whether the log is to be removed if it shows nothing
   */
  public Watcher(
      Path folder, int launcher, int command, boolean temporary, Options options, PrintStream err) {
    this.folder = folder;
    this.launcher = launcher;
    this.temporary = temporary;
    this.options = options;
    this.err = err;
    journal = Journal.open(folder.resolve(Journal.FILE_NAME), 0, true);
    this.command = command;
    tools = new Probe.Tools(journal::noteStepped);
    recording = new Recording(new LogWriter(folder), journal, tools.files());
    tree = isAdopted() ? ProcessTree.only(command) : ProcessTree.below(launcher, command);
    patrol = new Patrol(recording, tools);
  }

  /** Returns the exit status, or 0 where the command's own stands. */
  public int watch() {
    journal.startHeartbeat();
    try (recording) {
      int reported = follow();
      recording.drain();
      journal.losses().forEach(gap -> recording.add(0, gap));
      if (reported == 0) {
        explainFailedStart();
      }
      Analysis analysis = recording.resolve();
      boolean keep = !temporary || !analysis.findings().isEmpty();
      if (keep) {
        recording.flush(true);
      }
      int status =
          Reports.publish(
              analysis,
              options,
              analysis.findings().size() == reported && reported > 0
                  ? new PrintStream(OutputStream.nullOutputStream(), false, UTF_8)
                  : err,
              true);
      if (status == 0 && killedOnDeadlock) {
        err.println(
            "initwatch: the command could not go on and was killed, so its status is that of SIGKILL.");
      }
      if (!keep) {
        LogFolders.remove(folder);
      } else if (recording.isStored()) {
        LogFolders.remove(folder.resolve(Journal.FILE_NAME));
      }
      if (keep && temporary && Files.exists(folder)) {
        err.println("initwatch: the log is kept in " + folder);
      }
      return status == 0 && Reports.isTooIncomplete(analysis, options) ? EXIT_INCOMPLETE : status;
    } finally {
      if (killAfterReports) {
        tree.kill(tools::releaseLateThreads);
      }
    }
  }

  /** Returns when the command has ended, with the number of findings reported before that. */
  private int follow() {
    int reported = 0;
    long nextFlush = System.nanoTime();
    while (!hasEnded()) {
      tools.releaseLateThreads();
      recording.drain();
      long now = System.nanoTime();
      // A temporary log is most often thrown away, and until it is large the journal has it all.
      if (now - nextFlush >= 0 && (!temporary || reported > 0)) {
        recording.flush(false);
        nextFlush = now + FLUSH_GAP;
      }
      pace.noteEvents(recording.run().eventCount());
      if (pace.isPatrolDue() && pace.patrol(() -> patrol.round(tree.unguardedMembers()))) {
        OtherRanks.await(
            recording,
            patrol,
            tree,
            options.killOnDeadlock() ? Probe.Depth.LAST : Probe.Depth.SURVEY);
        if (options.killOnDeadlock()) {
          recording.flush(false); // The evidence must outlast the process, whatever becomes of us.
          kill();
          killedOnDeadlock = true;
          break;
        }
        reported = reportAndKeep();
      }
      if (isOverdue()) {
        takeStock(reported);
        kill();
        break;
      }
      if (patrol.takeLead()) {
        pace.hurry();
      }
      pace.rest();
    }
    return reported;
  }

  // The program can scribble on the flag, and a launcher that is killed never sets it.
  private boolean hasEnded() {
    if (isAdopted()) {
      // Such a JVM says when it is exiting, and waits there for the reports.
      return journal.claimsFinished() || (pace.isPatrolDue() && !Procfs.isAlive(command));
    }
    return (journal.claimsFinished() || pace.isPatrolDue())
        && !Procfs.isAlive(command)
        && (journal.claimsFinished() || !Procfs.isAlive(launcher));
  }

  // No launcher stands between an adopted JVM and whoever waits for it, so the reports come first.
  private void kill() {
    if (isAdopted()) {
      killAfterReports = true;
    } else {
      tree.kill(tools::releaseLateThreads);
    }
  }

  private boolean isAdopted() {
    return launcher == command;
  }

  private boolean isOverdue() {
    Duration limit = options.timeout();
    // The first record has the true start, unless the program has destroyed it.
    long logged = recording.run().startTime();
    long start = logged > 0 && logged < began && began - logged < LONGEST_START ? logged : began;
    return limit != null && Duration.ofNanos(System.nanoTime() - start).compareTo(limit) >= 0;
  }

  private void takeStock(int reported) {
    // A wait is known only from two looks, and the limit may have come before the first.
    for (int look = 0; look < LAST_LOOKS && reported == 0; look++) {
      if (patrol.round(tree.unguardedMembers())) {
        return;
      }
      LockSupport.parkNanos(LAST_LOOK_GAP);
    }
    recording.drain();
    for (int pid : reported == 0 ? tree.members() : List.<Integer>of()) {
      patrol.takeStock(pid, Probe.Depth.LAST);
      recording.add(
          Patrol.idInLog(pid),
          new Event.Timeout(Objects.requireNonNull(options.timeout()).toMillis()));
    }
  }

  private int reportAndKeep() {
    Analysis analysis = recording.resolve();
    recording.flush(false);
    Reports.publish(analysis, options, err, true);
    err.println(
        "initwatch: the process is left as it is; end it with kill -9 "
            + analysis.findings().get(0).origins().get(0).pid());
    return analysis.findings().size();
  }

  // The loader gives up before the shim runs, so such a program leaves no record of its own.
  private void explainFailedStart() {
    ProcessImage image = recording.run().image(command);
    if ((image != null && !image.start().executable().isEmpty())
        || recording.run().whyUnwatched(command) != null) {
      return;
    }
    Event.RunStart start = recording.run().start();
    String path =
        start.environment().stream()
            .filter(variable -> variable.startsWith("LD_LIBRARY_PATH="))
            .map(variable -> variable.substring(variable.indexOf('=') + 1))
            .findFirst()
            .orElse("");
    List<Event.MissingLibrary> missing =
        image != null && Objects.equals(image.waitStatus(), 127 << 8)
            ? MissingLibraries.of(Path.of(start.program()), path, Path.of(start.folder()))
            : List.of();
    if (missing.isEmpty()) {
      recording.gap(
          Loss.PROCESS,
          "the command was not watched: it ended before the shim could start, or could not open the journal");
    } else {
      recording.add(command, new Event.ProcessStart(launcher, 0, 0, 0, start.program()));
      missing.forEach(library -> recording.add(command, library));
    }
  }
}
