package org.initwatch.report.ci;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Stream;
import org.initwatch.explain.Explanation;
import org.initwatch.explain.Headlines;
import org.initwatch.explain.StepWords;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Step;
import org.initwatch.policy.Judgement;
import org.initwatch.policy.Release;

/** SARIF 2.1.0, for code scanning: a result for each finding, with a flow for each thread. */
public final class SarifReport {
  private static final String SCHEMA =
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

  private final JsonWriter json;
  private final Judgement judgement;
  private final Sources sources;

  private SarifReport(JsonWriter json, Judgement judgement, Sources sources) {
    this.json = json;
    this.judgement = judgement;
    this.sources = sources;
  }

  public static String of(Judgement judgement, Sources sources) throws IOException {
    return JsonWriter.document(
        json -> {
          json.text("$schema", SCHEMA);
          json.text("version", "2.1.0");
          json.arrayOfOne("runs", new SarifReport(json, judgement, sources)::run);
        });
  }

  private void run() throws IOException {
    json.object("tool", () -> json.object("driver", this::driver));
    json.arrayOfOne("invocations", this::invocation);
    // GitHub takes no notice of a suppression, and would open an alert for an accepted finding.
    json.objects("results", findings(false).toList(), this::result);
  }

  private void driver() throws IOException {
    json.text("name", "initwatch");
    json.text("version", Release.VERSION);
    json.objects(
        "rules",
        List.of(RuleId.values()),
        rule -> {
          json.text("id", rule.id());
          message("shortDescription", Explanation.of(rule).title());
          message("fullDescription", Explanation.of(rule).meaning());
          message("help", "Fix: " + Explanation.of(rule).fix() + ".");
        });
  }

  private void invocation() throws IOException {
    json.flag("executionSuccessful", true);
    json.objects(
        "toolExecutionNotifications",
        Stream.of(
                judgement.analysis().gaps().stream()
                    .map(gap -> new Notice("warning", Headlines.describe(gap))),
                judgement.unmatchedEntries().stream()
                    .map(entry -> new Notice("warning", judgement.describeUnmatched(entry))),
                findings(true)
                    .map(
                        finding ->
                            new Notice(
                                "note",
                                judgement.describeAccepted(finding)
                                    + "; fingerprint "
                                    + finding.fingerprint())))
            .flatMap(notices -> notices)
            .toList(),
        notice -> {
          json.text("level", notice.level);
          message("message", notice.text);
        });
  }

  private record Notice(String level, String text) {}

  private Stream<Finding> findings(boolean accepted) {
    return judgement.analysis().findings().stream()
        .filter(finding -> judgement.acceptedBy(finding).isEmpty() != accepted);
  }

  private void result(Finding finding) throws IOException {
    json.text("ruleId", finding.rule().id());
    json.text("level", judgement.isError(finding) ? "error" : "warning");
    message("message", Headlines.brief(finding));
    json.arrayOfOne("locations", () -> place(finding));
    json.object(
        "partialFingerprints",
        () -> {
          json.text("initwatch/v1", finding.formerView().fingerprint());
          if (finding.identities().size() > 1) {
            json.text("initwatch/v2", finding.fingerprint());
          }
        });
    json.texts("suppressions", List.of());
    List<Integer> threads = finding.steps().stream().map(Step::thread).distinct().toList();
    if (!threads.isEmpty()) {
      json.arrayOfOne(
          "codeFlows", () -> json.objects("threadFlows", threads, thread -> flow(finding, thread)));
    }
    json.object(
        "properties",
        () -> {
          json.text("severity", finding.severity().word());
          json.text("evidence", finding.evidence().word());
          json.texts("participants", finding.participants());
          json.textUnlessEmpty("test", finding.origins().get(0).test());
        });
  }

  // GitHub refuses a result without a physical location, so a library stands in for its source.
  private void place(Finding finding) throws IOException {
    Step step = sources.bestStep(finding).orElse(null);
    if (step == null) {
      physicalLocation(standIn(finding), 0);
    } else {
      physicalLocation(sources.path(step.file()), step.line());
    }
  }

  private static String standIn(Finding finding) {
    return finding.participants().stream()
        .filter(name -> !name.isEmpty())
        .findFirst()
        .orElse("unknown");
  }

  private void flow(Finding finding, int thread) throws IOException {
    Finding.Actor actor = finding.threads().get(thread);
    message("message", "Thread \"" + actor.name() + "\" " + StepWords.of(actor.doing()));
    json.objects(
        "locations",
        finding.steps().stream().filter(step -> step.thread() == thread).toList(),
        step -> {
          json.text("importance", step.role() == Step.Role.CALLS ? "important" : "essential");
          json.object(
              "location",
              () -> {
                message(
                    "message", (StepWords.subject(step) + " " + StepWords.action(step)).strip());
                physicalLocation(
                    step.file().isEmpty() ? standIn(finding) : sources.path(step.file()),
                    step.line());
              });
        });
  }

  private void physicalLocation(String path, int line) throws IOException {
    String encoded = URLEncoder.encode(path, UTF_8).replace("+", "%20").replace("%2F", "/");
    json.object(
        "physicalLocation",
        () -> {
          json.object(
              "artifactLocation",
              () -> json.text("uri", (path.startsWith("/") ? "file://" : "") + encoded));
          if (line > 0) {
            json.object("region", () -> json.number("startLine", line));
          }
        });
  }

  // Even in SARIF's plain text, braces make a placeholder and brackets a link.
  private void message(String name, String text) throws IOException {
    json.object(
        name,
        () ->
            json.text(
                "text", text.replaceAll("[{}]", "$0$0").replaceAll("[\\[\\]\\\\]", "\\\\$0")));
  }
}
