package org.initwatch.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import org.initwatch.rules.Analysis;
import org.initwatch.rules.Finding;

/** The report for programs; docs/formats.md describes its fields. */
final class JsonReport {
  private static final int SCHEMA_VERSION = 1;

  private final JsonGenerator json;

  private JsonReport(JsonGenerator json) {
    this.json = json;
  }

  private interface Part<T> {
    void write(T item) throws IOException;
  }

  static String of(Analysis analysis) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text).useDefaultPrettyPrinter()) {
      new JsonReport(json).analysis(analysis);
    }
    return text + "\n";
  }

  private void analysis(Analysis analysis) throws IOException {
    json.writeStartObject();
    json.writeNumberField("schemaVersion", SCHEMA_VERSION);
    json.writeStringField("verdict", analysis.verdict().word());
    json.writeBooleanField("complete", analysis.gaps().isEmpty());
    objects(
        "gaps",
        analysis.gaps(),
        gap -> {
          json.writeStringField("affects", gap.loss().name().toLowerCase(Locale.ROOT));
          json.writeStringField("text", gap.text());
        });
    objects("findings", analysis.findings(), this::finding);
    json.writeEndObject();
  }

  private void finding(Finding finding) throws IOException {
    json.writeStringField("severity", finding.severity().word());
    json.writeStringField("rule", finding.rule());
    json.writeStringField("fingerprint", finding.fingerprint());
    json.writeStringField("evidence", finding.evidence().word());
    json.writeStringField("summary", finding.summary());
    texts("participants", finding.participants());
    json.writeStringField("fix", finding.advice().fix());
    optional("tryNow", finding.advice().tryNow());
    texts("triggers", finding.advice().triggers());
    objects("processes", finding.origins(), this::origin);
    objects("steps", finding.steps(), this::step);
    objects("threads", finding.threads(), this::actor);
    objects("bystanders", finding.bystanders(), this::actor);
  }

  private void origin(Finding.Origin origin) throws IOException {
    json.writeStringField("program", origin.program());
    json.writeNumberField("pid", origin.pid());
    json.writeStringField("host", origin.host());
    if (origin.rank() >= 0) {
      json.writeNumberField("rank", origin.rank());
    }
    optional("test", origin.test());
  }

  private void step(Finding.Step step) throws IOException {
    json.writeNumberField("thread", step.thread());
    json.writeStringField("role", step.role().name().toLowerCase(Locale.ROOT));
    json.writeStringField("subject", step.subject());
    json.writeStringField("action", step.action());
    json.writeBooleanField("breakHere", step.breakHere());
    source(step.file(), step.line());
  }

  private void actor(Finding.Actor actor) throws IOException {
    json.writeNumberField("tid", actor.tid());
    json.writeStringField("name", actor.name());
    json.writeStringField("doing", actor.doing());
    objects(
        "stack",
        actor.stack(),
        frame -> {
          json.writeStringField(frame.java() ? "class" : "library", frame.module());
          if (!frame.java()) {
            json.writeNumberField("offset", frame.offset());
          }
          optional("function", frame.function());
          source(frame.file(), frame.line());
        });
  }

  private void source(String file, int line) throws IOException {
    optional("file", file);
    if (line > 0) {
      json.writeNumberField("line", line);
    }
  }

  private void optional(String name, String text) throws IOException {
    if (!text.isEmpty()) {
      json.writeStringField(name, text);
    }
  }

  private void texts(String name, List<String> texts) throws IOException {
    json.writeFieldName(name);
    json.writeArray(texts.toArray(new String[0]), 0, texts.size());
  }

  private <T> void objects(String name, List<T> items, Part<T> fields) throws IOException {
    json.writeArrayFieldStart(name);
    for (T item : items) {
      json.writeStartObject();
      fields.write(item);
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
