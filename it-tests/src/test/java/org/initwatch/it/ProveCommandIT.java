package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How prove treats its command, its budget and its baseline. */
class ProveCommandIT {
  @TempDir Path scratch;

  @Tag("long-runs")
  @Test
  void eachFaultIsForcedByItselfAndItsCommandAndItsEntryAreOfItAlone() throws Exception {
    Proof both = prove("timed_two_faults", "--log=" + scratch + "/log");
    assertEquals(List.of("forced", "forced"), both.results(), both.result().toString());
    both.assertForced("mutex ledger", "made in open_account");
    JsonNode first = both.report().at("/findings/0");
    String fingerprint = first.get("fingerprint").asText();

    Product.initwatch(scratch, "analyze", "--json=again.json", "log");
    assertEquals(both.report(), Product.json(scratch.resolve("again.json")));

    String again =
        first
            .at("/proof/command")
            .asText()
            .replace("initwatch prove", "$IW prove --json=" + scratch + "/only.json");
    assertEquals(66, Product.shell(Scenarios.folder(), "TMPDIR=" + scratch + " " + again).status());
    assertEquals(
        List.of(fingerprint),
        Product.json(scratch.resolve("only.json")).findValuesAsText("fingerprint"));

    Product.initwatch(scratch, "analyze", "--write-baseline=baseline", "log");
    Proof accepted = prove("timed_two_faults", "--baseline=" + scratch + "/baseline");
    assertEquals(0, accepted.result().status(), accepted.result().toString());
    assertEquals(List.of("accepted", "accepted"), accepted.results());
  }

  @Test
  void aHazardThatAFlagKeepsApartStaysAHazardAndFailsOnlyWhenAskedTo() throws Exception {
    Proof proof = prove("opposite_orders", "--log=" + scratch + "/log");

    assertEquals(0, proof.result().status(), proof.result().toString());
    assertEquals("hazard", proof.report().get("verdict").asText());
    assertEquals(List.of("never-together"), proof.results());
    assertContains(proof.result().err(), "Proof     not reproduced in");
    assertEquals(66, Product.initwatch(scratch, "analyze", "--fail-on=hazard", "log").status());
  }

  @Test
  void whatTheBudgetDoesNotCoverIsSaidToBeUntried() throws Exception {
    List<String> slow = List.of("sh", "-c", "sleep 1; ./host main timed_mutexes");
    Proof proof = Proof.of(scratch, Scenarios.folder(), slow, "--budget=1");

    assertEquals(0, proof.result().status(), proof.result().toString());
    assertEquals(List.of("out-of-budget"), proof.results());
    assertContains(proof.result().err(), "1 not tried", "not tried: --budget had no room");
  }

  @Test
  void withNothingToProveTheCommandRunsOnceAsUnderRun() throws Exception {
    assertEquals(
        new Product.Result(3, "in\n", "err\ninitwatch prove: this run showed no hazard to try.\n"),
        Product.shell(
            scratch,
            "echo in | TMPDIR=$PWD $IW prove sh -c 'cat; echo err >&2; echo >>runs; exit 3'"));
    assertEquals(List.of("runs"), List.of(scratch.toFile().list()));
    assertEquals("\n", Files.readString(scratch.resolve("runs")));
  }

  @Tag("long-runs")
  @Test
  void onlyTheFirstRunIsHeardAndEachReadsTheInputFileFromItsStart() throws Exception {
    Product.Result result =
        Product.shell(
            scratch,
            "echo in >input; TMPDIR=$PWD $IW prove sh -c 'tee -a seen; %s/host main timed_mutexes' <input"
                .formatted(Scenarios.folder()));

    assertEquals(66, result.status(), result.toString());
    assertEquals("in\n", result.out());
    assertEquals("in\nin\n", Files.readString(scratch.resolve("seen")));
  }

  @Tag("long-runs")
  @Test
  void aCommandThatCannotRunTwiceIsToldSo() throws Exception {
    List<String> once =
        List.of("sh", "-c", "mkdir " + scratch + "/made && ./host main timed_mutexes");
    Proof proof = Proof.of(scratch, Scenarios.folder(), once);

    assertEquals(List.of("not-repeatable"), proof.results(), proof.result().toString());
  }

  @Tag("long-runs")
  @Test
  void aSignalEndsItWithWhatItHas() throws Exception {
    String second =
        "[ -e first ] && { echo $$ >second; exec sleep 100; }; touch first; %s/host main timed_mutexes";
    List<String> command = List.of("sh", "-c", second.formatted(Scenarios.folder()));
    try (Product.Running running =
        Product.start(scratch, Map.of(), Product.join(Proof.launcher(scratch), command))) {
      Product.await("the second run has begun", () -> Files.exists(scratch.resolve("second")));
      running.process().destroy();
      Product.Result result = running.finish();

      assertEquals(143, result.status(), result.toString());
      assertContains(result.err(), "HAZARD lock-order", "not tried: prove was interrupted");
    }
  }

  @Test
  void theShimOfRunHasNoCodeThatHoldsAThread() throws Exception {
    String count = "nm %s/libinitwatch.so | grep -c -e meeting_ -e forcing_";

    assertEquals("0\n", Product.shell(Product.HOME, count.formatted("lib")).out());
    assertNotEquals("0\n", Product.shell(Product.HOME, count.formatted("lib/prove")).out());
  }

  @Test
  void itsHelpSaysThatTheCommandRunsSeveralTimes() throws Exception {
    assertContains(
        Product.initwatch(scratch, "prove", "--help").out(), "several times", "--budget", "--only");
  }

  @ParameterizedTest
  @CsvSource({
    "prove --budget soon true, --budget takes",
    "prove --only 12 true, 12 hexadecimal digits",
    "run --budget 1 true, --budget",
  })
  void aBadOptionIsRefusedBeforeAnythingRuns(String arguments, String text) throws Exception {
    Product.Result result = Product.initwatch(scratch, arguments.split(" "));

    assertEquals(125, result.status(), result.toString());
    assertContains(result.err(), text);
  }

  private Proof prove(String scenario, String... options) throws Exception {
    return Proof.of(scratch, Scenarios.folder(), List.of("./host", "main", scenario), options);
  }
}
