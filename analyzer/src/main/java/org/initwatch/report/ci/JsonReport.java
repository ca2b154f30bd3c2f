package org.initwatch.report.ci;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.initwatch.analysis.Analysis;
import org.initwatch.analysis.Job;
import org.initwatch.analysis.RealNames;
import org.initwatch.event.Event;
import org.initwatch.explain.AdviceWords;
import org.initwatch.explain.CauseWords;
import org.initwatch.explain.ProofWords;
import org.initwatch.explain.StepWords;
import org.initwatch.explain.Summaries;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;
import org.initwatch.finding.Workaround;
import org.initwatch.policy.Judgement;

/** The report for programs; docs/formats.md describes its fields. */
public final class JsonReport {
  private static final int SCHEMA_VERSION = 1;

  private final JsonWriter json;
  private final Judgement judgement;

  private JsonReport(JsonWriter json, Judgement judgement) {
    this.json = json;
    this.judgement = judgement;
  }

  public static String of(Judgement judgement) throws IOException {
    return JsonWriter.document(
        json -> new JsonReport(json, judgement).analysis(judgement.analysis()));
  }

  private void analysis(Analysis analysis) throws IOException {
    json.number("schemaVersion", SCHEMA_VERSION);
    json.text("verdict", analysis.verdict().word());
    json.flag("complete", analysis.gaps().isEmpty());
    json.objects(
        "gaps",
        analysis.gaps(),
        gap -> {
          json.text("affects", gap.loss().word());
          json.text("text", gap.text());
        });
    json.objects("findings", analysis.findings(), this::finding);
    json.objects("explanations", analysis.explanations(), this::finding);
    json.objects(
        "unusedBaselineEntries",
        judgement.unmatchedEntries(),
        entry -> {
          json.number("line", entry.line());
          json.text("text", entry.text());
        });
  }

  private void finding(Finding finding) throws IOException {
    json.text("severity", finding.severity().word());
    json.text("rule", finding.rule().id());
    json.text("fingerprint", finding.fingerprint());
    if (!finding.formerView().fingerprint().equals(finding.fingerprint())) {
      json.text("formerFingerprint", finding.formerView().fingerprint());
    }
    json.text("evidence", finding.evidence().word());
    json.textUnlessEmpty("acceptedBy", judgement.acceptedBy(finding));
    json.text("summary", Summaries.of(finding));
    json.texts("participants", finding.participants());
    json.objects(
        "links",
        List.copyOf(RealNames.of(finding, judgement.analysis()).entrySet()),
        link -> {
          json.text("name", link.getKey());
          json.text("realName", link.getValue());
        });
    json.text("fix", AdviceWords.fix(finding));
    json.textUnlessEmpty("tryNow", AdviceWords.tryNow(finding));
    Workaround workaround = finding.advice().workaround();
    if (workaround != null) {
      json.object("workaround", () -> workaround(workaround));
    }
    if (finding.facts() instanceof Facts.Stall stall) {
      json.object("cause", () -> cause(finding, stall));
    }
    Event.Trial trial = finding.trial();
    if (trial != null) {
      json.object("proof", () -> proof(finding, trial));
    }
    json.texts("triggers", AdviceWords.triggers(finding));
    json.objects("processes", finding.origins(), this::origin);
    json.objects("waitingRanks", Job.peersOf(finding, judgement.analysis()), this::peer);
    json.objects("steps", finding.steps(), this::step);
    json.objects("threads", finding.threads(), this::actor);
    json.objects("bystanders", finding.bystanders(), this::actor);
  }

  private void cause(Finding finding, Facts.Stall stall) throws IOException {
    json.text("kind", word(stall.cause().kind()));
    json.text("text", CauseWords.cause(finding, stall));
    json.textUnlessEmpty("ruledOut", CauseWords.ruledOut(finding, stall));
    json.objects(
        "chain",
        IntStream.range(0, stall.links().size()).boxed().toList(),
        index -> {
          json.number("from", index);
          json.number("to", index + 1 < stall.length() ? index + 1 : stall.cause().number());
          json.flag("seen", stall.links().get(index).isSeen());
          json.text("text", CauseWords.link(stall.links().get(index)));
        });
  }

  private void proof(Finding finding, Event.Trial trial) throws IOException {
    json.text("result", word(trial.attempt()));
    json.textUnlessEmpty("text", ProofWords.result(finding));
    json.number("runs", trial.runs());
    json.flag("suppliedThread", trial.suppliedThread());
    json.textUnlessEmpty("command", ProofWords.command(finding));
    if (!ProofWords.remedy(finding).isEmpty()) {
      json.text("workaround", word(trial.remedy()));
      json.text("workaroundText", ProofWords.remedy(finding));
    }
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private void workaround(Workaround workaround) throws IOException {
    json.text("kind", word(workaround.kind()));
    json.text("name", workaround.name());
    json.textUnlessEmpty("value", workaround.value());
  }

  private void origin(Finding.Origin origin) throws IOException {
    json.text("program", origin.program());
    json.number("pid", origin.pid());
    json.text("host", origin.host());
    if (origin.rank() >= 0) {
      json.number("rank", origin.rank());
    }
    if (origin.isExecutor()) {
      json.number("executor", origin.rank());
    }
    json.textUnlessEmpty("test", origin.test());
    json.textUnlessEmpty("core", origin.core());
  }

  private void peer(Job.Peer peer) throws IOException {
    json.number("rank", peer.rank());
    json.textUnlessEmpty("waitsIn", peer.waitsIn());
    source(peer.file(), peer.line());
  }

  private void step(Step step) throws IOException {
    json.number("thread", step.thread());
    json.text("role", step.role().name().toLowerCase(Locale.ROOT));
    json.text("subject", StepWords.subject(step));
    json.text("action", StepWords.action(step));
    json.flag("breakHere", step.breakHere());
    source(step.file(), step.line());
  }

  private void actor(Finding.Actor actor) throws IOException {
    json.number("tid", actor.tid());
    if (actor.pid() != 0) {
      json.number("pid", actor.pid());
    }
    json.text("name", actor.name());
    json.text("doing", StepWords.doing(actor));
    json.objects(
        "stack",
        actor.stack(),
        frame -> {
          json.text(
              frame.isNative() ? "library" : frame.isScript() ? "module" : "class", frame.module());
          if (frame.isNative()) {
            json.number("offset", frame.offset());
          }
          json.textUnlessEmpty("function", frame.function());
          source(frame.file(), frame.line());
        });
  }

  private void source(String file, int line) throws IOException {
    json.textUnlessEmpty("file", file);
    if (line > 0) {
      json.number("line", line);
    }
  }
}
