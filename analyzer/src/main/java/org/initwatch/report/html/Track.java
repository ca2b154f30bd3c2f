package org.initwatch.report.html;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Activity;
import org.initwatch.finding.Finding;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;

/** One process as a drawn timeline shows it, with the findings that were made in it. */
record Track(Run run, ProcessImage process, List<Finding> findings) {

  /** The processes that have something to show. */
  static List<Track> of(Analysis analysis) {
    Map<String, List<Finding>> findings = new HashMap<>();
    for (Finding finding : analysis.findings()) {
      for (Finding.Origin origin : finding.origins()) {
        findings
            .computeIfAbsent(
                key(origin.host(), origin.pid(), origin.program()), unused -> new ArrayList<>())
            .add(finding);
      }
    }
    List<Track> tracks = new ArrayList<>();
    for (Run run : analysis.runs()) {
      for (ProcessImage process : run.images()) {
        if (!process.spans().isEmpty() || !process.libraries().isEmpty()) {
          String key = key(run.start().host(), process.pid(), process.program());
          tracks.add(new Track(run, process, findings.getOrDefault(key, List.of())));
        }
      }
    }
    return tracks;
  }

  private static String key(String host, int pid, String program) {
    return host + "/" + pid + "/" + program;
  }

  String title() {
    int rank = run.rankOf(process);
    return (rank < 0 ? "" : "rank " + rank + ": ")
        + process.program()
        + " (pid "
        + process.pid()
        + (rank < 0 ? "" : " on " + run.start().host())
        + ")";
  }

  List<Integer> threadIds() {
    return process.spans().stream().map(Span::tid).distinct().toList();
  }

  /** In nanoseconds. What never ended lasts until the last that is known of its process. */
  long duration(Span span) {
    return Math.max(0, (span.isOpen() ? process.lastTime() : span.end()) - span.start());
  }

  /** Exit never returns, and is not unfinished for that. */
  static boolean isUnfinished(Span span) {
    return span.isOpen() && span.activity() != Activity.EXIT;
  }
}
