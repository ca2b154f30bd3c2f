package org.initwatch.prove;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.policy.Options;
import org.initwatch.store.LogFolders;
import org.initwatch.store.PrintableEvents;
import org.initwatch.store.queue.LogWriter;
import org.initwatch.watch.StoredRuns;
import org.jspecify.annotations.Nullable;

/** Makes the runs of one {@code prove}, each with a log of its own in one folder. */
final class Runs {
  private static final Duration SLACK = Duration.ofSeconds(15);
  private static final List<String> OPTIONS_OF_FIRST =
      List.of("timeout", "stall-after", "on-stall", "on-deadlock");

  private final Launcher launcher;
  private final Options options;
  private final Path folder;
  private final boolean isTemporary;
  private int count;
  private Duration firstTook = Duration.ZERO;
  private long deadline;

  /** One run. {@code status} is its wait status. */
  record Ended(Path folder, Analysis analysis, int status, boolean wasCutByBudget) {
    Stream<ProcessImage> processes() {
      return analysis.runs().stream().flatMap(run -> run.images().stream());
    }

    List<Finding> findings(Verdict severity) {
      return analysis.findings().stream()
          .filter(finding -> finding.severity() == severity)
          .toList();
    }

    void discard() {
      LogFolders.remove(folder);
    }
  }

  Runs(Launcher launcher, Options options) {
    this.launcher = launcher;
    this.options = options;
    isTemporary = options.path("log").isEmpty();
    folder =
        LogFolders.create(
                options.path("log").orElse(Path.of(System.getProperty("java.io.tmpdir"))),
                isTemporary ? "initwatch-prove" : "prove")
            .toAbsolutePath();
  }

  Path folder() {
    return folder;
  }

  boolean isTemporary() {
    return isTemporary;
  }

  /** The run that is only watched. The budget begins when it ends. */
  Ended first() {
    long start = System.nanoTime();
    Ended first =
        run(
            null,
            Launcher.NO_SETTING,
            OPTIONS_OF_FIRST.stream()
                .filter(options.values()::containsKey)
                .map(name -> "--" + name + "=" + options.values().get(name))
                .toList(),
            false);
    firstTook = Duration.ofNanos(System.nanoTime() - start);
    deadline =
        System.nanoTime()
            + Math.min(options.budget().toSeconds(), Integer.MAX_VALUE) * 1_000_000_000L
            + options.budget().toNanosPart();
    return first;
  }

  /** Whether another run could get as far as the first did. */
  boolean hasTime() {
    return left().compareTo(firstTook) > 0;
  }

  Duration left() {
    return Duration.ofNanos(Math.max(0, deadline - System.nanoTime()));
  }

  /** {@code isOpenEnded} says that the first run hung, and so gives no measure for this one. */
  Ended further(Plan plan, String setting, boolean isOpenEnded) {
    Duration usual = isOpenEnded ? options.timeout() : firstTook.multipliedBy(3).plus(SLACK);
    Duration enough = usual == null ? left() : usual.plus(plan.longestDelay());
    boolean isCut = left().compareTo(enough) <= 0;
    long seconds = Math.max(1, Math.min((isCut ? left() : enough).toSeconds(), 999_999_999));
    return run(
        plan,
        setting,
        List.of(
            "--timeout=" + seconds,
            "--on-deadlock=" + (options.killOnDeadlock() ? "kill" : "keep")),
        isCut);
  }

  private Ended run(@Nullable Plan plan, String setting, List<String> limits, boolean isCut) {
    Path own = folder.resolve(String.format(Locale.ROOT, "run-%04d", ++count));
    try {
      Files.createDirectory(own);
      if (plan != null) {
        plan.write(own);
      }
    } catch (IOException e) {
      throw new Failure("cannot write the log in " + folder, e);
    }
    // A process that is left as it is has to be told of at once.
    int status =
        launcher.run(
            plan != null && options.killOnDeadlock(),
            setting,
            Stream.concat(Stream.of("--log=" + own), limits.stream()).toList());
    boolean isRecorded =
        Objects.requireNonNullElse(own.toFile().listFiles(File::isDirectory), new File[0]).length
            > 0;
    return new Ended(own, Analysis.of(isRecorded ? read(own) : List.of()), status, isCut);
  }

  private static List<Run> read(Path logs) {
    return StoredRuns.readAll(StoredRuns.foldersIn(logs), run -> {});
  }

  /** Logs the trials beside the runs that were kept, and analyses all as {@code analyze} would. */
  Analysis conclude(Ended first, List<Event.Trial> trials) {
    if (trials.isEmpty()) {
      return first.analysis();
    }
    Run run = first.analysis().runs().get(0);
    try (LogWriter log = new LogWriter(LogFolders.create(folder, "trials"))) {
      Stream.concat(Stream.of(run.start()), trials.stream().map(PrintableEvents::of))
          .forEach(event -> log.add(new Entry(run.lastTime(), 0, 0, event)));
      log.flush(0, true);
    }
    return Analysis.of(read(folder));
  }
}
