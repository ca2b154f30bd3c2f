package org.initwatch.report.html;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.finding.Finding;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;
import org.jspecify.annotations.Nullable;

/**
 * One process as a drawn timeline shows it, with the findings that were made in it.
 *
 * @param end the last moment at which it is known to have been there
 */
record Track(Run run, ProcessImage process, List<Finding> findings, long end) {
  private static final long NANOS_PER_MILLI = 1_000_000;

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
        String key = key(run.start().host(), process.pid(), programOf(process));
        List<Finding> own = findings.getOrDefault(key, List.of());
        if (!process.spans().isEmpty()
            || !process.libraries().isEmpty()
            || !own.isEmpty()
            || lastLookAt(process) != null
            || process.timedOut()) {
          tracks.add(new Track(run, process, own, endOf(run, process)));
        }
      }
    }
    return tracks;
  }

  private static long endOf(Run run, ProcessImage process) {
    return Math.max(process.lastTime(), endOfStall(run, process));
  }

  /**
   * When a process was found to stand still, at the earliest; or zero. The watcher's events bear
   * the time of the last record, and a process that stands still makes none.
   */
  static long endOfStall(Run run, ProcessImage process) {
    Event.Timeout timeout = process.timedOut() ? run.timeout() : null;
    Event.Survey survey = process.survey();
    if (timeout != null && !timeout.lackedProgress()) {
      return run.startTime() + timeout.limitMillis() * NANOS_PER_MILLI;
    }
    long still =
        timeout != null ? timeout.limitMillis() : survey != null ? survey.stillMillis() : 0;
    long lastRecord =
        process.threads().stream()
            .mapToLong(ThreadHistory::lastTimeWhenSeen)
            .max()
            .orElse(process.startTime());
    return still == 0 ? 0 : lastRecord + still * NANOS_PER_MILLI;
  }

  static Event.@Nullable Snapshot lastLookAt(ProcessImage process) {
    Event.Survey survey = process.survey();
    return process.snapshot() != null || survey == null ? process.snapshot() : survey.snapshot();
  }

  // Nothing recorded the start of a process that was attached to.
  private static String programOf(ProcessImage process) {
    Event.Snapshot look = lastLookAt(process);
    return process.program().isEmpty() && look != null ? look.name() : process.program();
  }

  String program() {
    return programOf(process);
  }

  private static String key(String host, int pid, String program) {
    return host + "/" + pid + "/" + program;
  }

  String title() {
    int rank = run.rankOf(process);
    return (rank < 0 ? "" : (run.hasExecutors() ? "executor " : "rank ") + rank + ": ")
        + program()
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
    return Math.max(0, (span.isOpen() ? end : span.end()) - span.start());
  }

  /** Exit never returns, and is not unfinished for that. */
  static boolean isUnfinished(Span span) {
    return span.isOpen() && span.activity() != Activity.EXIT;
  }
}
