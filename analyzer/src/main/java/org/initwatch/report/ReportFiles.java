package org.initwatch.report;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.initwatch.analysis.Analysis;
import org.initwatch.model.Run;

/** Keeps apart the report files of processes that were all started with the same command line. */
final class ReportFiles {
  private ReportFiles() {}

  /** With the rank, pid and host of the run's command, or "all" where there is no single one. */
  static Path named(Path file, Analysis analysis) {
    String rank = common(analysis, run -> run.launcherRank() < 0 ? "" : "" + run.launcherRank());
    String pid = common(analysis, run -> run.commandPid() == 0 ? "" : "" + run.commandPid());
    // A log may come from anywhere, and its host must not choose the folder.
    String host = common(analysis, run -> run.start().host().replaceAll("[^\\w.-]|^\\.", "_"));
    return Path.of(file.toString().replace("%r", rank).replace("%p", pid).replace("%h", host));
  }

  private static String common(Analysis analysis, Function<Run, String> property) {
    List<String> values = analysis.runs().stream().map(property).distinct().toList();
    return values.size() == 1 && !values.get(0).isEmpty() ? values.get(0) : "all";
  }

  /** Whether a rank that found nothing would replace what another rank has just written. */
  static boolean wouldHideAnotherRank(Path file, Analysis analysis) {
    if (!analysis.findings().isEmpty() || analysis.runs().size() != 1) {
      return false;
    }
    Run run = analysis.runs().get(0);
    return run.launcherRank() >= 0
        && !file.startsWith("/dev")
        && !file.startsWith("/proc")
        && file.toFile().length() > 0
        && file.toFile().lastModified() > run.start().epochMillis();
  }
}
