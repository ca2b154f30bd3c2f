package org.initwatch.report;

import java.nio.file.Path;
import java.util.List;
import org.initwatch.analysis.Analysis;
import org.initwatch.model.Run;

/** Keeps apart the report files of ranks that were all started with the same command line. */
final class RankFiles {
  private RankFiles() {}

  /** With {@code %r} replaced by the rank that initwatch was started as, or by "all". */
  static Path named(Path file, Analysis analysis) {
    List<Integer> ranks = analysis.runs().stream().map(Run::launcherRank).distinct().toList();
    int rank = ranks.size() == 1 ? ranks.get(0) : -1;
    return Path.of(file.toString().replace("%r", rank < 0 ? "all" : Integer.toString(rank)));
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
