package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code initwatch prove} printed, and its JSON report. */
record Proof(Product.Result result, JsonNode report) {
  static List<String> launcher(Path scratch, String... options) {
    return Stream.of(
            Product.loggingIn(scratch),
            List.of(LAUNCHER, "prove", "--json=" + scratch + "/proof.json"),
            List.of(options),
            List.of("--"))
        .flatMap(List::stream)
        .toList();
  }

  static Proof of(Path scratch, Path folder, List<String> command, String... options)
      throws Exception {
    return read(
        scratch,
        Product.execute(folder, Map.of(), Product.join(launcher(scratch, options), command)));
  }

  static Proof of(Path scratch, Case each) throws Exception {
    each.assumeItCanRun();
    return read(scratch, each.execute(launcher(scratch).toArray(String[]::new)));
  }

  private static Proof read(Path scratch, Product.Result result) throws IOException {
    return new Proof(result, Product.json(scratch.resolve("proof.json")));
  }

  JsonNode finding() {
    assertEquals(1, report.get("findings").size(), result.toString());
    return report.at("/findings/0");
  }

  /** What came of each finding, in the report's order. */
  List<String> results() {
    return report
        .get("findings")
        .valueStream()
        .map(each -> each.at("/proof/result").asText())
        .toList();
  }

  /** Checks that a deadlock was forced, of which the report says all of this. */
  void assertForced(String... parts) {
    assertEquals(66, result.status(), result.toString());
    assertEquals("deadlock", report.get("verdict").asText(), result.toString());
    assertEquals("forced", report.at("/findings/0/evidence").asText(), result.toString());
    assertContains(report.get("findings").toString(), parts);
  }

  void assertNothingToProve() {
    assertEquals("clean", report.get("verdict").asText(), result.toString());
    assertEquals(0, result.status(), result.toString());
    assertEquals("initwatch prove: this run showed no hazard to try.\n", result.err());
  }
}
