package org.initwatch.report.html;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.initwatch.analysis.Analysis;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.RunBuilder;
import org.jspecify.annotations.Nullable;

/** The processes of a page, the most telling first, and the links from findings into them. */
final class Sheets {
  private final List<Run> runs;
  private final List<Sheet> all = new ArrayList<>();
  private final Map<ProcessImage, Sheet> byProcess = new HashMap<>();
  private final Map<Integer, List<Sheet>> byPid = new HashMap<>();
  private final List<FindingLinks> links = new ArrayList<>();

  Sheets(Analysis analysis) {
    runs = analysis.runs();
    Track.of(analysis).stream()
        .sorted(
            Comparator.comparing(Sheets::worstIn)
                .thenComparing(track -> !isWhereFirstFound(track, analysis))
                .thenComparingInt(Sheets::rankOrLast)
                .thenComparingInt(track -> -size(track)))
        .forEach(this::add);
    // As in the text report, what is only explained gives way to a deadlock, crash or stall.
    boolean hasFault = analysis.verdict().compareTo(Verdict.STALL) <= 0;
    Stream.concat(
            analysis.findings().stream(),
            hasFault ? Stream.empty() : analysis.explanations().stream())
        .forEach(finding -> links.add(new FindingLinks(finding, this)));
  }

  private static Verdict worstIn(Track track) {
    return track.findings().isEmpty() ? Verdict.CLEAN : track.findings().get(0).severity();
  }

  private static boolean isWhereFirstFound(Track track, Analysis analysis) {
    if (track.findings().isEmpty()) {
      return false;
    }
    Finding.Origin first = analysis.findings().get(0).origins().get(0);
    return first.pid() == track.process().pid() && first.host().equals(track.run().start().host());
  }

  private static int rankOrLast(Track track) {
    int rank = track.run().rankOf(track.process());
    return rank < 0 ? Integer.MAX_VALUE : rank;
  }

  static int size(Track track) {
    return track.process().spans().size() + track.process().libraries().size();
  }

  private Sheet add(Track track) {
    Sheet sheet = new Sheet(track, all.size());
    all.add(sheet);
    byProcess.put(track.process(), sheet);
    byPid.computeIfAbsent(track.process().pid(), unused -> new ArrayList<>()).add(sheet);
    return sheet;
  }

  List<Sheet> all() {
    return Collections.unmodifiableList(all);
  }

  /** Those of the findings, and then those of the explanations that are shown. */
  List<FindingLinks> links() {
    return Collections.unmodifiableList(links);
  }

  @Nullable Sheet of(ProcessImage process) {
    return byProcess.get(process);
  }

  /** The sheet of a thread's process, which is made now if that had nothing else to show. */
  Sheet of(Finding finding, Finding.Actor actor) {
    Finding.Origin origin = finding.origins().get(0);
    int pid = actor.pid() == 0 ? origin.pid() : actor.pid();
    String program = actor.pid() == 0 ? origin.program() : actor.program();
    ProcessImage known =
        finding.facts() instanceof Facts.Schedule schedule && !schedule.sides().isEmpty()
            ? schedule.sides().get(0).process()
            : finding.facts() instanceof Facts.ClassCycle cycle ? cycle.process() : null;
    // One pid may run several programs in turn, and come again in another log of the same host.
    return byPid.getOrDefault(pid, List.of()).stream()
        .filter(sheet -> sheet.track().run().start().host().equals(origin.host()))
        .max(
            Comparator.comparing((Sheet sheet) -> sheet.track().process().equals(known))
                .thenComparing(sheet -> rankIn(sheet) == origin.rank())
                .thenComparing(sheet -> sheet.track().program().equals(program))
                .thenComparing(sheet -> hasStopped(sheet.track().process()))
                .thenComparingLong(sheet -> sheet.track().process().startTime()))
        .orElseGet(() -> add(bareTrack(origin.host(), pid)));
  }

  private static int rankIn(Sheet sheet) {
    return sheet.track().run().rankOf(sheet.track().process());
  }

  private static boolean hasStopped(ProcessImage process) {
    return Track.lastLookAt(process) != null || process.fatalSignal() != null;
  }

  private Track bareTrack(String host, int pid) {
    Run run =
        runs.stream()
            .filter(each -> each.start().host().equals(host))
            .max(Comparator.comparing(each -> each.image(pid) != null))
            .orElseGet(() -> new RunBuilder().run());
    ProcessImage recorded = run.image(pid);
    ProcessImage process =
        recorded != null ? recorded : ProcessImage.unrecorded(pid, run.lastTime());
    return new Track(run, process, List.of(), process.lastTime());
  }
}
