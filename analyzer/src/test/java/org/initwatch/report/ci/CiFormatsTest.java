package org.initwatch.report.ci;

import static org.initwatch.policy.Examples.DEADLOCK;
import static org.initwatch.policy.Examples.HAZARD;
import static org.initwatch.policy.Examples.STALL;
import static org.initwatch.policy.Examples.judge;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.xml.xpath.XPathFactory;
import org.initwatch.explain.Summaries;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Verdict;
import org.initwatch.policy.Examples;
import org.initwatch.policy.Judgement;
import org.initwatch.report.text.TextReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.xml.sax.InputSource;

/** JUnit XML, SARIF and GitHub's two, read back as their consumers would. */
class CiFormatsTest {
  private static final String MARKUP =
      "::error::]]></pre><b a=\"&amp;\">[x](y) {0} ```, 100%0A \u00e9 ##[group]";
  private static final Finding ODD =
      Examples.finding(Verdict.DEADLOCK, RuleId.LOCK_CYCLE, "aaaaaaaaaaa9", MARKUP);

  /** Fails, does not finish, is accepted, is tolerated; and an entry is unused. */
  private static final Judgement MIXED =
      judge("deadlock", DEADLOCK.fingerprint() + "\n000000000000", ODD, DEADLOCK, STALL, HAZARD);

  @TempDir Path folder;

  private static String xpath(Judgement judgement, String query) throws Exception {
    return XPathFactory.newInstance()
        .newXPath()
        .evaluate(query, new InputSource(new StringReader(JUnitReport.of(judgement))));
  }

  private JsonNode validSarif(Judgement judgement) throws IOException {
    JsonNode sarif = new ObjectMapper().readTree(SarifReport.of(judgement, new Sources(folder)));
    try (InputStream schema = getClass().getResourceAsStream("/schema/sarif-schema-2.1.0.json")) {
      var validator =
          SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_7).getSchema(schema);
      assertEquals(List.of(), validator.validate(sarif));
      assertFalse(validator.validate(sarif.at("/runs/0")).isEmpty(), "the schema accepts anything");
    }
    return sarif.at("/runs/0");
  }

  private GitHubActions actions(Judgement judgement) {
    return new GitHubActions(
        judgement,
        List.of(),
        Map.of("GITHUB_WORKSPACE", folder.toString(), "GITHUB_STEP_SUMMARY", folder + "/summary"));
  }

  @Test
  void junitHasACaseForEachFindingAndFailsOnlyWhatFailsTheRun() throws Exception {
    assertEquals(
        "5 1 1 3",
        xpath(
            MIXED,
            "concat(//testsuite/@tests, ' ', //testsuite/@failures, ' ', //testsuite/@errors, ' ', //testsuite/@skipped)"));
    assertEquals("initwatch.stall", xpath(MIXED, "//testcase[error]/@classname"));
    assertTrue(xpath(MIXED, "//testcase[2]/skipped/@message").startsWith("Accepted by known:1"));
    assertEquals(
        "1 0", xpath(judge("hazard", ""), "concat(count(//testcase), ' ', count(//testcase/*))"));
  }

  @Test
  void junitKeepsNamesAsText() throws Exception {
    Finding control =
        Examples.finding(Verdict.DEADLOCK, RuleId.LOCK_CYCLE, "aaaaaaaaaaa8", "a\033b\uffff");

    assertEquals("In " + MARKUP + ": " + Summaries.of(ODD), xpath(MIXED, "//failure/@message"));
    assertEquals("0", xpath(MIXED, "count(//failure/*)"));
    assertTrue(xpath(judge("hazard", "", control), "//failure").contains("a\\x1bb"));
  }

  @Test
  void sarifIsValidAndHasNoResultForAnAcceptedFinding() throws IOException {
    JsonNode run = validSarif(MIXED);

    assertEquals(
        List.of("error", "error", "warning"), run.get("results").findValuesAsText("level"));
    assertEquals("aaaaaaaaaaa9", run.at("/results/0/partialFingerprints/initwatch~1v1").asText());
    assertEquals(0, run.at("/results/0/suppressions").size());
    JsonNode notices = run.at("/invocations/0/toolExecutionNotifications");
    assertEquals(List.of("warning", "note"), notices.findValuesAsText("level"));
    assertTrue(notices.at("/1/message/text").asText().contains("known:1"), notices.toString());
    assertEquals(2, run.at("/results/0/codeFlows/0/threadFlows").size());

    assertEquals("[]", validSarif(judge("hazard", "")).get("results").toString());
  }

  @Test
  void sarifKeepsNamesAsText() throws IOException {
    JsonNode result = validSarif(MIXED).at("/results/0");

    assertTrue(result.at("/message/text").asText().contains("\\[x\\](y) {{0}}"));
    List<URI> uris = result.findValuesAsText("uri").stream().map(URI::create).toList();
    assertEquals("/src/" + MARKUP + ".c", uris.get(0).getPath());
    assertEquals(MARKUP, uris.get(1).getPath());
  }

  @Test
  void eachAnnotationIsOneLineAndAnAcceptedFindingGetsNone() {
    List<String> lines = actions(MIXED).annotations().lines().toList();

    assertEquals(
        List.of("::error", "::error", "::warning", "::notice"),
        lines.stream().map(line -> line.substring(0, line.indexOf(' '))).toList());
    String properties = lines.get(0).split("::", 3)[1];
    assertEquals(3, properties.split(",", -1).length, properties);
    assertTrue(lines.get(0).contains("100%250A"), lines.get(0));
    assertTrue(lines.get(3).startsWith("::notice file=known,line=2,"), lines.get(3));
  }

  @Test
  void noNameInTheTextReportReadsAsAWorkflowCommand() {
    String report = TextReport.of(ODD, MIXED.analysis());

    assertTrue(report.lines().anyMatch(line -> line.strip().startsWith("::")));
    assertTrue(
        GitHubActions.inert(report)
            .lines()
            .noneMatch(line -> line.strip().startsWith("::") || line.contains("##[")));
  }

  @Test
  void theSummaryIsAddedOnceAndHasNamesOnlyAsText() throws IOException {
    Path file = Files.writeString(folder.resolve("summary"), "earlier\n");

    actions(MIXED).appendSummary();
    String summary = Files.readString(file);
    actions(MIXED).appendSummary();

    assertEquals(summary, Files.readString(file));
    assertEquals(
        "earlier ### initwatch: deadlock lock-cycle ### initwatch: stall stall ### initwatch: hazard lock-order ### initwatch: notes ",
        summary.replaceAll("<pre>[^<>]*</pre>", "").replaceAll("\\s+", " "));
  }

  @Test
  void theSummaryStaysUnderGitHubsLimit() throws IOException {
    Path file = Files.writeString(folder.resolve("summary"), "x".repeat((1 << 20) - 200));

    actions(MIXED).appendSummary();

    assertTrue(Files.size(file) <= 1 << 20);
    assertTrue(Files.readString(file).endsWith("more findings in the step's log.\n"));
  }

  @Test
  void aSourceIsFoundInTheCheckoutOnlyWhereThatIsCertain() throws IOException {
    for (String file : List.of("a/One.java", "a/Two.java", "b/Two.java", "src/x.c")) {
      Files.createDirectories(folder.resolve(file).getParent());
      Files.createFile(folder.resolve(file));
    }
    Sources sources = new Sources(folder);

    assertEquals("a/One.java", sources.path("One.java"));
    assertEquals("Two.java", sources.path("Two.java"));
    assertEquals("src/x.c", sources.path("../src/x.c"));
    assertEquals("src/x.c", sources.path(folder + "/build/../src/x.c"));
    assertEquals("/elsewhere/x.c", sources.path("/elsewhere/x.c"));
  }
}
