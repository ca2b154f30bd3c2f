package org.initwatch.cli;

import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Failure;
import org.initwatch.event.Printable;
import org.initwatch.model.Run;
import org.initwatch.policy.Options;
import org.initwatch.watch.Cores;
import org.initwatch.watch.StoredRuns;

/** Reads the logs and cores that a command line names, showing progress on a terminal. */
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

  /** Of logs and cores. */
  Analysis analyse(List<Path> inputs, Options options) {
    List<Path> cores = inputs.stream().filter(Files::isRegularFile).distinct().toList();
    Optional<Path> sysroot = options.path("sysroot");
    Optional<Path> log = options.path("log");
    if (cores.isEmpty() && (sysroot.isPresent() || log.isPresent())) {
      inputs.forEach(StoredRuns::foldersIn);
      throw new Failure(
          (log.isPresent() ? "--log" : "--sysroot") + " is for a core file, and none was given");
    }
    Set<String> notices = new LinkedHashSet<>();
    Cores reader = new Cores(sysroot.orElse(null), log.orElse(null), notices::add);
    try (Progress progress = Progress.on(err)) {
      List<Run> runs =
          read(inputs.stream().filter(each -> !cores.contains(each)).toList(), progress);
      runs.addAll(
          reader.readAll(
              cores, core -> progress.show(() -> "reading " + Printable.of(core.toString()))));
      progress.show(() -> "applying the rules");
      return Analysis.of(runs);
    } finally {
      notices.forEach(notice -> err.println("initwatch: " + Printable.of(notice)));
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
