package org.initwatch.cli;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.model.Run;
import org.initwatch.watch.StoredRuns;

/** Reads the logs that a command line names, showing progress on a terminal. */
final class Logs {
  private final PrintStream err;

  Logs(PrintStream err) {
    this.err = err;
  }

  List<Run> read(List<Path> folders) {
    try (Progress progress = Progress.on(err)) {
      return read(folders, progress);
    }
  }

  Analysis analyse(List<Path> folders) {
    try (Progress progress = Progress.on(err)) {
      List<Run> runs = read(folders, progress);
      progress.show(() -> "applying the rules");
      return Analysis.of(runs);
    }
  }

  private static List<Run> read(List<Path> folders, Progress progress) {
    Set<Path> seen = new HashSet<>();
    List<List<Path>> groups = new ArrayList<>();
    for (Path folder : folders) {
      groups.add(
          StoredRuns.foldersIn(folder).stream()
              .map(run -> run.toAbsolutePath().normalize())
              .filter(seen::add)
              .toList());
    }
    List<Run> begun = new ArrayList<>();
    List<Run> runs = new ArrayList<>();
    for (List<Path> group : groups) {
      runs.addAll(
          StoredRuns.readAll(
              group,
              run -> {
                begun.add(run);
                String which = "reading log " + begun.size() + " of " + seen.size();
                progress.show(
                    () -> String.format(Locale.ROOT, "%s: %,d events", which, run.eventCount()));
              }));
    }
    return runs;
  }
}
