package org.initwatch.watch;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.explain.Summaries;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.policy.Options;
import org.initwatch.report.Reports;
import org.initwatch.report.Told;
import org.initwatch.report.text.Ranks;

/** Tells the user of a watched run's findings, each once, and writes the report files. */
final class Announcer {
  private final Options options;
  private final PrintStream err;
  private final Told told = new Told();
  private final Set<Finding.Origin> leftAsTheyAre = new HashSet<>();

  Announcer(Options options, PrintStream err) {
    this.options = options;
    this.err = err;
  }

  boolean hasTold() {
    return !told.isNothing();
  }

  /** For deadlocked processes that are left as they are. */
  void tellAndKeep(Analysis analysis) {
    tell(analysis);
    List<Integer> pids =
        analysis.findings().stream()
            .filter(finding -> finding.severity() == Verdict.DEADLOCK)
            .flatMap(finding -> finding.origins().stream())
            .filter(leftAsTheyAre::add)
            .map(Finding.Origin::pid)
            .toList();
    for (int pid : pids) {
      err.println("initwatch: the process is left as it is; end it with kill -9 " + pid);
    }
  }

  /** Returns the exit status, or 0 where the command's own stands. The files get everything. */
  int tell(Analysis analysis) {
    return Reports.publishNews(analysis, options, err, told);
  }

  /** The last line, for those who see only the end of a JVM's output and its status. */
  void tellOfKill(Finding finding) {
    say(
        "killing this JVM (status 137) for the "
            + finding.severity().word()
            + " "
            + Ranks.where(finding)
            + ": "
            + Summaries.of(finding));
  }

  Collector collect(Path folder, long sinceMillis) {
    return new Collector(folder, sinceMillis, err).start();
  }

  void explain(Analysis analysis) {
    Reports.explain(analysis, err);
  }

  void say(String text) {
    err.println("initwatch: " + text);
  }
}
