package org.initwatch.report.html;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Activity;
import org.initwatch.event.Trait;
import org.initwatch.explain.Explanation;
import org.initwatch.explain.Titles;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.report.text.Ranks;
import org.initwatch.report.text.Timeline;

/** What the page shows beyond the JSON report. Rows are arrays, which page.js gives names. */
final class HtmlHistory {
  /** Activities and libraries in one page; a browser opens that many at once. */
  static final int ROW_LIMIT = 100_000;

  private static final int PROCESS_LIMIT = 2_000;

  private final JsonGenerator json;
  private int rows;
  private int omittedRows;

  private HtmlHistory(JsonGenerator json) {
    this.json = json;
  }

  static String of(Analysis analysis) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
      new HtmlHistory(json).write(analysis);
    }
    return text.toString();
  }

  private void write(Analysis analysis) throws IOException {
    json.writeStartObject();
    json.writeStringField(
        "command", analysis.runs().isEmpty() ? "" : command(analysis.runs().get(0)));
    json.writeArrayFieldStart("findings");
    for (Finding finding : analysis.findings()) {
      row(
          Ranks.where(finding),
          Ranks.others(finding, analysis),
          Explanation.of(finding.rule()).meaning());
    }
    json.writeEndArray();
    json.writeArrayFieldStart("processes");
    List<Track> tracks = mostTellingFirst(analysis);
    for (int i = 0; i < tracks.size(); i++) {
      if (i < PROCESS_LIMIT && rows < ROW_LIMIT) {
        process(tracks.get(i));
      } else {
        omittedRows += size(tracks.get(i));
      }
    }
    json.writeEndArray();
    json.writeNumberField("omittedRows", omittedRows);
    json.writeEndObject();
  }

  private static String command(Run run) {
    List<String> words = new ArrayList<>(run.start().command());
    if (!words.isEmpty()) {
      words.set(0, Names.fileName(words.get(0)));
    }
    words.replaceAll(word -> word.contains(" ") ? '"' + word + '"' : word);
    return String.join(" ", words);
  }

  private static List<Track> mostTellingFirst(Analysis analysis) {
    return Track.of(analysis).stream()
        .sorted(
            Comparator.comparing(
                    (Track track) ->
                        track.findings().isEmpty()
                            ? Verdict.CLEAN
                            : track.findings().get(0).severity())
                .thenComparingInt(track -> -size(track)))
        .toList();
  }

  private static int size(Track track) {
    return track.process().spans().size() + track.process().libraries().size();
  }

  private void process(Track track) throws IOException {
    long start = track.process().startTime();
    json.writeStartObject();
    json.writeStringField("title", track.title());
    json.writeArrayFieldStart("threads");
    for (int tid : track.threadIds()) {
      row(tid, track.process().threadName(tid));
    }
    json.writeEndArray();
    json.writeArrayFieldStart("spans");
    for (Span span : track.process().spans()) {
      // What is still open is what hung, so it is never left out.
      if (hasRoom(span.isOpen())) {
        row(
            span.tid(),
            span.depth(),
            span.start() - start,
            track.duration(span),
            kind(span.activity()),
            Track.isUnfinished(span),
            Titles.of(span),
            Timeline.remarks(span).strip());
      }
    }
    json.writeEndArray();
    json.writeArrayFieldStart("libraries");
    for (Library library : track.process().libraries()) {
      if (hasRoom(false)) {
        row(library.name(), library.path(), library.loadTime() - start, cause(library));
      }
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private boolean hasRoom(boolean regardless) {
    if (rows >= ROW_LIMIT && !regardless) {
      omittedRows++;
      return false;
    }
    rows++;
    return true;
  }

  private static String kind(Activity activity) {
    return switch (activity) {
      case DLOPEN, DLMOPEN, DLCLOSE, JAVA_LOAD, PANAMA_LOOKUP -> "load";
      case CONSTRUCTOR, JNI_ONLOAD -> "constructor";
      case CLASS_INIT -> "class";
      default -> activity.isToolStart() ? "tool" : "other";
    };
  }

  private static String cause(Library library) {
    Span load = library.loadedBy();
    if (load == null) {
      return library.has(Trait.PROGRAM) ? "the program" : "the loader";
    }
    String caller = load.caller().libraryName();
    return Titles.of(load) + (caller.isEmpty() ? "" : " from " + caller);
  }

  private void row(Object... cells) throws IOException {
    json.writeStartArray();
    for (Object cell : cells) {
      json.writeObject(cell);
    }
    json.writeEndArray();
  }
}
