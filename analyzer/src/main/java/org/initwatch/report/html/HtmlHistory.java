package org.initwatch.report.html;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.initwatch.analysis.Analysis;
import org.initwatch.analysis.Job;
import org.initwatch.analysis.RankFate;
import org.initwatch.event.Frame;
import org.initwatch.explain.Explanation;
import org.initwatch.explain.FrameWords;
import org.initwatch.explain.StepWords;
import org.initwatch.finding.Finding;
import org.initwatch.model.Names;
import org.initwatch.report.inventory.Load;
import org.initwatch.report.text.Ranks;
import org.initwatch.runtime.Stacks;

/** What the page shows beyond the JSON report. Rows are arrays, which data.js gives names. */
final class HtmlHistory {
  /** Bars, frames and libraries in one page; a browser opens that many at once. */
  static final int ROW_LIMIT = 100_000;

  private static final int PROCESS_LIMIT = 2_000;

  private final JsonGenerator json;
  private int rows;
  private int omittedRows;

  private HtmlHistory(JsonGenerator json) {
    this.json = json;
  }

  static String of(Analysis analysis, Sheets sheets) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
      new HtmlHistory(json).write(analysis, sheets);
    }
    return text.toString();
  }

  private void write(Analysis analysis, Sheets sheets) throws IOException {
    json.writeStartObject();
    json.writeStringField(
        "command",
        analysis.runs().isEmpty() ? "" : CommandLine.of(analysis.runs().get(0).start().command()));
    json.writeArrayFieldStart("findings");
    for (FindingLinks links : sheets.links()) {
      finding(links, analysis);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("jobs");
    for (List<RankFate> job : Job.fatesIn(analysis)) {
      job(job, sheets);
    }
    json.writeEndArray();
    json.writeArrayFieldStart("processes");
    for (Sheet sheet : sheets.all()) {
      if (sheet.isLinked() || (sheet.index() < PROCESS_LIMIT && rows < ROW_LIMIT)) {
        process(sheet);
      } else {
        omittedRows += Sheets.size(sheet.track());
      }
    }
    json.writeEndArray();
    json.writeNumberField("omittedRows", omittedRows);
    json.writeEndObject();
  }

  private void finding(FindingLinks links, Analysis analysis) throws IOException {
    Finding finding = links.finding();
    json.writeStartObject();
    json.writeStringField("where", Ranks.where(finding));
    json.writeStringField("otherRanks", Ranks.others(finding, analysis));
    json.writeStringField("why", Explanation.of(finding.rule()).meaning());
    targets("threads", links.threads());
    targets("steps", links.steps());
    json.writeEndObject();
  }

  private void targets(String name, List<FindingLinks.Target> targets) throws IOException {
    json.writeArrayFieldStart(name);
    for (FindingLinks.Target target : targets) {
      row(target.sheet(), target.stack(), target.bar(), target.frame());
    }
    json.writeEndArray();
  }

  private void job(List<RankFate> fates, Sheets sheets) throws IOException {
    json.writeStartArray();
    for (RankFate fate : fates) {
      Sheet sheet = sheets.of(fate.process());
      row(fate.peer().rank(), word(fate.state()), detail(fate), sheet == null ? -1 : sheet.index());
    }
    json.writeEndArray();
  }

  private static String detail(RankFate fate) {
    Job.Peer peer = fate.peer();
    if (!peer.waitsIn().isEmpty()) {
      return "in " + peer.waitsIn() + FrameWords.source(peer.file(), peer.line());
    }
    Integer status = fate.process().waitStatus();
    return fate.state() == RankFate.State.FINISHED && status != null && status != 0
        ? "with status " + (status >> 8)
        : "";
  }

  private void process(Sheet sheet) throws IOException {
    Track track = sheet.track();
    long start = track.process().startTime();
    sheet.addOtherThreads();
    json.writeStartObject();
    json.writeNumberField("id", sheet.index());
    json.writeStringField("title", track.title());
    json.writeNumberField("end", track.end() - start);
    json.writeBooleanField("stalled", Track.endOfStall(track.run(), track.process()) > 0);
    threads(sheet);
    json.writeArrayFieldStart("stacks");
    for (Sheet.Stack stack : sheet.stacks()) {
      stack(stack);
    }
    json.writeEndArray();
    bars(sheet.bars(), start);
    json.writeArrayFieldStart("libraries");
    for (Load load : Load.in(track.process())) {
      if (hasRoom(load.state() == Load.State.PENDING)) {
        row(load.name(), word(load.state()), load.time() - start, load.how(), load.place());
      }
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  // A finding's threads get the first lanes, so that no scrolling is needed to see them.
  private void threads(Sheet sheet) throws IOException {
    Map<Integer, String> names = new LinkedHashMap<>();
    sheet.stacks().forEach(stack -> names.putIfAbsent(stack.actor().tid(), stack.actor().name()));
    for (Bars.Bar bar : sheet.bars().all()) {
      names.computeIfAbsent(bar.tid(), sheet.track().process()::threadName);
    }
    json.writeArrayFieldStart("threads");
    for (Map.Entry<Integer, String> thread : names.entrySet()) {
      row(thread.getKey(), thread.getValue());
    }
    json.writeEndArray();
  }

  private void bars(Bars bars, long start) throws IOException {
    json.writeArrayFieldStart("bars");
    List<Bars.Bar> all = bars.all();
    for (int i = 0; i < all.size(); i++) {
      Bars.Bar bar = all.get(i);
      if (hasRoom(bars.matters(i))) {
        row(
            i,
            bar.tid(),
            bar.depth(),
            Math.max(0, bar.start() - start),
            bar.length(),
            bar.kind(),
            bar.unfinished(),
            bar.title(),
            bar.detail());
      }
    }
    json.writeEndArray();
  }

  private void stack(Sheet.Stack stack) throws IOException {
    Finding.Actor actor = stack.actor();
    json.writeStartObject();
    json.writeNumberField("tid", actor.tid());
    json.writeStringField("name", actor.name());
    json.writeStringField("doing", StepWords.doing(actor));
    json.writeStringField("part", stack.part());
    json.writeBooleanField(
        "aside", stack.part().isEmpty() || stack.part().equals(Sheet.BESIDE_A_STALL));
    json.writeNumberField("bar", stack.bar());
    json.writeBooleanField("recorded", !actor.stack().isEmpty());
    json.writeArrayFieldStart("frames");
    for (int depth = 0; depth < actor.stack().size(); depth++) {
      Frame frame = actor.stack().get(depth);
      if (!Names.isShim(frame.module()) && hasRoom(!stack.part().isEmpty())) {
        row(depth, textOf(frame), Stacks.isSupport(frame));
      }
    }
    for (int depth = 0; depth < stack.standIns().size(); depth++) {
      row(depth, stack.standIns().get(depth), false);
    }
    json.writeEndArray();
    json.writeEndObject();
  }

  private static String textOf(Frame frame) {
    return FrameWords.of(frame, Names.fileName(frame.module()), frame.function());
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  private boolean hasRoom(boolean regardless) {
    if (rows >= ROW_LIMIT && !regardless) {
      omittedRows++;
      return false;
    }
    rows++;
    return true;
  }

  private void row(Object... cells) throws IOException {
    json.writeStartArray();
    for (Object cell : cells) {
      json.writeObject(cell);
    }
    json.writeEndArray();
  }
}
