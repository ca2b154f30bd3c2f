package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every case gets the verdict that it expects, live and again from its log alone. */
class CasesIT {
  /** tcmalloc takes its own spin lock with no call that could be seen, so nothing links the two. */
  private static final Set<String> UNPREDICTABLE = Set.of("heap-growth-vs-phdr-walk/lucky");

  /** It copies 150 GiB. UnharmedIT makes the same calls. */
  private static final Set<String> LONG = Set.of("transparent-long-system-calls");

  @TempDir Path scratch;

  static Stream<Case> cases() throws IOException {
    return Case.all().stream().filter(each -> !each.needsConda() && !LONG.contains(each.name()));
  }

  static Stream<Case> longCases() throws IOException {
    return Case.all().stream().filter(each -> LONG.contains(each.name()));
  }

  static Stream<Case> torchCases() throws IOException {
    return Case.all().stream().filter(Case::needsConda);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void aCaseGetsItsVerdict(Case each) throws Exception {
    check(each);
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @MethodSource("longCases")
  void aLongCaseGetsItsVerdict(Case each) throws Exception {
    check(each);
  }

  @Tag("torch")
  @ParameterizedTest(name = "{0}")
  @MethodSource("torchCases")
  void realPyTorchGetsItsVerdict(Case each) throws Exception {
    check(each);
  }

  private void check(Case each) throws Exception {
    Path log = scratch.resolve("log");
    Product.Result live =
        each.execute(
            LAUNCHER,
            "run",
            "--fail-on",
            "hazard",
            "--log",
            log.toString(),
            "--json",
            scratch + "/live.json",
            "--");
    JsonNode report = Product.json(scratch.resolve("live.json"));
    String verdict = UNPREDICTABLE.contains(each.toString()) ? "clean" : each.expectedVerdict();

    assertEquals(verdict, report.get("verdict").asText(), live.toString());
    assertEquals(verdict.equals("clean") ? 0 : 66, live.status(), live.toString());
    if (verdict.equals("clean")) {
      assertFalse(live.err().contains("initwatch"), live.toString());
    } else {
      assertTrue(
          report
              .get("findings")
              .valueStream()
              .anyMatch(finding -> names(finding, each.expectedNames())),
          live.toString());
    }
    if (each.name().startsWith("transparent-")) {
      assertEquals(each.execute().out(), live.out());
    }

    Files.move(log, scratch.resolve("moved"));
    Product.initwatch(scratch, "analyze", "--json", "again.json", "moved");
    assertEquals(report, Product.json(scratch.resolve("again.json")));
  }

  private static boolean names(JsonNode finding, List<String> wanted) {
    List<String> participants = Product.texts(finding.get("participants"));
    return participants.size() <= wanted.size() + 6
        && wanted.stream()
            .allMatch(
                name -> participants.stream().anyMatch(participant -> participant.contains(name)));
  }
}
