package org.initwatch.report.html;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Event;
import org.initwatch.model.Library;
import org.initwatch.model.Run;
import org.initwatch.policy.Release;
import org.initwatch.report.inventory.Inventory;
import org.initwatch.report.text.TextReport;

/** The text report, and after it what a maintainer would ask for next. */
final class BugReport {
  private static final int LINE_LIMIT = 1_000;
  private static final String NOT_RECORDED = "not recorded";

  private final StringBuilder out = new StringBuilder();

  private BugReport() {}

  static String of(Analysis analysis, Sheets sheets) {
    List<Sheet> linked = sheets.all().stream().filter(Sheet::isLinked).toList();
    List<Track> tracks =
        (linked.isEmpty() ? sheets.all().stream().limit(1) : linked.stream())
            .map(Sheet::track)
            .toList();
    List<Run> runs =
        tracks.isEmpty() ? analysis.runs() : tracks.stream().map(Track::run).distinct().toList();
    BugReport report = new BugReport();
    report.out.append(TextReport.of(analysis, analysis.gaps()).stripTrailing()).append("\n\n");
    report.commands(runs);
    report.platforms(runs.stream().map(Run::platform).toList());
    report.libraries(tracks);
    return report.out.toString();
  }

  private void commands(List<Run> runs) {
    for (List<String> command :
        runs.stream().map(run -> run.start().command()).distinct().toList()) {
      field("Command", command.isEmpty() ? NOT_RECORDED : CommandLine.of(command));
      if (CommandLine.mayBeCut(command)) {
        field("", "(it may be cut short: a log keeps 64 words, and 400 bytes of each)");
      }
    }
    fields("Variable", runs.stream().flatMap(run -> run.start().environment().stream()));
  }

  private void platforms(List<Event.Platform> platforms) {
    fields(
        "glibc",
        platforms.stream()
            .flatMap(
                each ->
                    each.glibcs().isEmpty() ? Stream.of(NOT_RECORDED) : each.glibcs().stream()));
    fields(
        "Kernel",
        platforms.stream()
            .map(each -> each.kernel().isEmpty() ? NOT_RECORDED : "Linux " + each.kernel()));
    field("initwatch", Release.VERSION);
  }

  private void libraries(List<Track> tracks) {
    Set<String> lines = new LinkedHashSet<>();
    for (Track track : tracks) {
      Inventory.everLoaded(track.process()).forEach(library -> lines.add(describe(library)));
    }
    list(lines);
  }

  private void list(Collection<String> lines) {
    out.append(lines.isEmpty() ? "\nLibraries: " + NOT_RECORDED + "\n" : "\nLibraries:\n");
    lines.stream().limit(LINE_LIMIT).forEach(line -> out.append("  ").append(line).append('\n'));
    if (lines.size() > LINE_LIMIT) {
      out.append("  ... and ").append(lines.size() - LINE_LIMIT).append(" more\n");
    }
  }

  // ELF has no field for a version. The file's real name, its soname and its build id come closest.
  private static String describe(Library library) {
    String soname = library.loaded().soname();
    String buildId = library.loaded().buildId();
    return library.path()
        + (library.realPath().equals(library.path()) ? "" : " -> " + library.realPath())
        + (soname.isEmpty() || library.path().endsWith("/" + soname) ? "" : ", soname " + soname)
        + (buildId.isEmpty() ? "" : ", build id " + buildId);
  }

  private void fields(String name, Stream<String> texts) {
    texts.distinct().forEach(text -> field(name, text));
  }

  private void field(String name, String text) {
    out.append("%-10s%s\n".formatted(name, text));
  }
}
