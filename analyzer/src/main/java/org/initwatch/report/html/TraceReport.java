package org.initwatch.report.html;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.explain.AdviceWords;
import org.initwatch.explain.Summaries;
import org.initwatch.explain.Titles;
import org.initwatch.finding.Finding;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.report.text.Timeline;

/** The timeline in Chrome's trace event format, which Perfetto opens. */
public final class TraceReport {
  /** Above every id that Linux gives out. */
  private static final int FIRST_SPARE_ID = 1 << 22;

  private final JsonGenerator json;
  private final Set<Integer> usedIds = new HashSet<>();

  private TraceReport(JsonGenerator json) {
    this.json = json;
  }

  public static String of(Analysis analysis) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
      json.writeStartObject();
      json.writeStringField("displayTimeUnit", "ms");
      json.writeArrayFieldStart("traceEvents");
      TraceReport report = new TraceReport(json);
      for (Track track : Track.of(analysis)) {
        report.process(track, startOf(track.run(), analysis.runs()));
      }
      json.writeEndArray();
      json.writeEndObject();
    }
    return text + "\n";
  }

  // Hosts share no monotonic clock, so their logs are placed by the wall clock at their start.
  private static long startOf(Run run, List<Run> all) {
    long first = all.stream().mapToLong(each -> each.start().epochMillis()).min().orElseThrow();
    return (run.start().epochMillis() - first) * 1_000_000;
  }

  private void process(Track track, long runStart) throws IOException {
    ProcessImage process = track.process();
    // Hosts, and programs that exec each other, repeat ids.
    int id = usedIds.contains(process.pid()) ? FIRST_SPARE_ID + usedIds.size() : process.pid();
    usedIds.add(id);
    long shift = runStart - track.run().startTime();
    label("process_name", id, process.pid(), track.title());
    for (int tid : track.threadIds()) {
      label("thread_name", id, tid, track.process().threadName(tid));
    }
    for (Span span : process.spans()) {
      begin(Titles.of(span), "X", id, span.tid());
      json.writeStringField("cat", span.activity().name().toLowerCase(Locale.ROOT));
      micros("ts", span.start() + shift);
      micros("dur", track.duration(span));
      json.writeObjectFieldStart("args");
      json.writeStringField("detail", Timeline.remarks(span).strip());
      json.writeBooleanField("unfinished", Track.isUnfinished(span));
      end();
    }
    for (Finding finding : track.findings()) {
      begin(finding.severity() + " " + finding.rule().id(), "i", id, process.pid());
      json.writeStringField("s", "p");
      micros("ts", track.end() + shift);
      json.writeObjectFieldStart("args");
      json.writeStringField("summary", Summaries.of(finding));
      json.writeStringField("fix", AdviceWords.fix(finding));
      end();
    }
  }

  private void label(String kind, int pid, int tid, String name) throws IOException {
    begin(kind, "M", pid, tid);
    json.writeObjectFieldStart("args");
    json.writeStringField("name", name);
    end();
  }

  private void begin(String name, String phase, int pid, int tid) throws IOException {
    json.writeStartObject();
    json.writeStringField("name", name);
    json.writeStringField("ph", phase);
    json.writeNumberField("pid", pid);
    json.writeNumberField("tid", tid);
  }

  /** Closes the arguments and the event. */
  private void end() throws IOException {
    json.writeEndObject();
    json.writeEndObject();
  }

  private void micros(String name, long nanos) throws IOException {
    json.writeNumberField(name, BigDecimal.valueOf(nanos, 3));
  }
}
