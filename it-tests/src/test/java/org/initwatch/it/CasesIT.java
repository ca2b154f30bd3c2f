package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every case gets the findings that it expects, live and again from its log alone. */
class CasesIT {
  /** tcmalloc takes its own spin lock with no call that could be seen, so nothing links the two. */
  private static final Set<String> KNOWN_MISSES = Set.of("heap-growth-vs-phdr-walk/lucky");

  /** It copies 150 GiB. UnharmedIT makes the same calls. */
  static final Set<String> LONG = Set.of("transparent-long-system-calls");

  /** Other tests have quicker programs for these topics, and for the JVM's cases. */
  private static final Set<String> LONG_TOPICS = Set.of("cause", "python", "runtimes");

  @TempDir Path scratch;

  static Stream<Case> cases() throws IOException {
    return toRun().filter(each -> !each.needsConda() && !isLong(each));
  }

  /** ProveIT has the others. */
  private static Stream<Case> toRun() throws IOException {
    return Case.all().stream().filter(each -> !each.isToBeProved());
  }

  static Stream<Case> longCases() throws IOException {
    return toRun().filter(each -> !each.needsConda() && isLong(each));
  }

  private static boolean isLong(Case each) {
    return LONG.contains(each.name())
        || each.name().startsWith("jvm-")
        || LONG_TOPICS.contains(each.description().path("topic").asText());
  }

  static Stream<Case> torchCases() throws IOException {
    return Case.all().stream().filter(Case::needsConda);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void aCaseGetsItsVerdict(Case each) throws Exception {
    check(each, scratch);
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @MethodSource("longCases")
  void aLongCaseGetsItsVerdict(Case each) throws Exception {
    check(each, scratch);
  }

  @Tag("torch")
  @ParameterizedTest(name = "{0}")
  @MethodSource("torchCases")
  void realPyTorchGetsItsVerdict(Case each) throws Exception {
    check(each, scratch);
  }

  static void check(Case each, Path scratch) throws Exception {
    each.assumeItCanRun();
    boolean stalls = each.expectedVerdict().equals("hang");
    List<String> watching =
        Product.join(
            Product.loggingIn(scratch),
            List.of(
                LAUNCHER,
                "run",
                "--fail-on=hazard",
                // A rank that polls without yielding looks like one that computes.
                !stalls
                    ? "--on-stall=kill"
                    : each.name().startsWith("mpi-") ? "--timeout=15" : "--stall-after=2",
                "--json=" + scratch + "/live.json",
                "--"));
    List<String> waiting = each.temptsTheWatcher() ? Product.ONCE_WATCHED : List.of();
    Product.Result live = each.execute(Product.join(watching, waiting).toArray(String[]::new));
    JsonNode report = Product.json(scratch.resolve("live.json"));
    String verdict = report.get("verdict").asText();
    assumeFalse(
        KNOWN_MISSES.contains(each.toString()) && verdict.equals("clean"),
        "a known miss; see docs/limits.md");

    assertEquals(stalls ? "stall" : each.expectedVerdict(), verdict, live.toString());
    assertEquals(verdict.equals("clean") ? 0 : stalls ? 124 : 66, live.status(), live.toString());
    List<String> findings = report.get("findings").valueStream().map(CasesIT::inOneLine).toList();
    assertEquals(comparable(each.expectedFindings()), comparable(findings), live.toString());
    assertContains(String.join("\n", findings), each.expectedNames().toArray(String[]::new));
    String top =
        live.err()
            .lines()
            .dropWhile(line -> !line.startsWith("initwatch: "))
            .limit(40)
            .collect(Collectors.joining(" "))
            .replaceAll(" +", " ");
    each.expectedWords()
        .forEach(
            words ->
                assertTrue(
                    Pattern.compile(words).matcher(top).find(), words + " is not in\n" + top));
    if (each.name().startsWith("transparent-")) {
      assertEquals(each.execute().out(), live.out());
    }
    if (findings.isEmpty()) {
      assertFalse(live.err().contains("initwatch"), live.toString());
    } else {
      String again = "mv initwatch-* moved && $IW analyze --json again.json moved";
      Product.executeHere(scratch, Map.of("IW", Product.LAUNCHER_HERE), List.of("sh", "-c", again));
      assertEquals(report, Product.json(scratch.resolve("again.json")));
    }
  }

  private static String inOneLine(JsonNode finding) {
    return finding.get("rule").asText()
        + " "
        + (finding.has("cause")
            ? finding.at("/cause/kind").asText()
            : String.join(" ", Product.texts(finding.get("participants"))));
  }

  // Python's version differs between machines, and so does whether its interpreter is a library.
  private static List<List<String>> comparable(List<String> findings) {
    return findings.stream()
        .map(line -> line.replaceAll("(lib)?python3\\S*|(?<=\\.cpython)-\\d+", "python"))
        .map(line -> Stream.of(line.split(" ")).sorted().toList())
        .toList();
  }
}
