package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code --fail-on} and baselines, through every command that takes them. */
class BaselineIT {
  @TempDir Path folder;

  @BeforeEach
  void build() throws Exception {
    Samples.inversion(folder);
  }

  private Product.Result expect(int status, String script) throws Exception {
    Product.Result result = Product.shell(folder, "export TMPDIR=$PWD; " + script + "; exit $?");
    assertEquals(status, result.status(), result.toString());
    return result;
  }

  @Test
  void aHazardFailsOnlyWhenAskedAndPassesOnceItIsWrittenDown() throws Exception {
    assertContains(expect(0, "$IW run --log log -- ./main lucky").err(), "HAZARD lock-order");
    expect(66, "$IW analyze --fail-on hazard log");
    expect(0, "$IW analyze --fail-on hazard --write-baseline known log");

    Product.Result accepted =
        expect(
            3,
            "$IW run --fail-on hazard --baseline known --json r.json -- sh -c './main lucky; exit 3'");

    assertContains(accepted.err(), "accepted by known:4: hazard lock-order: libledger.so.1");
    assertFalse(accepted.err().contains("HAZARD"), accepted.err());
    assertEquals(
        "known:4", Product.json(folder.resolve("r.json")).at("/findings/0/acceptedBy").asText());
  }

  @Test
  void anEntryThatMatchesNothingIsReportedAndFailsNothing() throws Exception {
    Files.writeString(folder.resolve("known"), "# vendor bug\nlock-order libledger.so\n");

    Product.Result result =
        expect(0, "$IW run --fail-on hazard --baseline known --json r.json -- ./main fixed");

    assertContains(result.err(), "known:2: lock-order libledger.so matches no finding");
    JsonNode report = Product.json(folder.resolve("r.json"));
    assertEquals(2, report.at("/unusedBaselineEntries/0/line").asInt());
  }

  @Test
  void anAcceptedDeadlockIsStillReportedAndTheKilledCommandDoesNotPass() throws Exception {
    Files.writeString(folder.resolve("known"), "lock-cycle libledger*\n");

    Product.Result result = expect(137, "$IW run --log log --baseline known -- ./main hang");

    assertContains(result.err(), "DEADLOCK lock-cycle", "accepted by known:1", "was killed");
    expect(0, "$IW analyze --baseline known log");
  }

  @Test
  void attachWritesABaselineThatAcceptsWhatItFound() throws Exception {
    try (Product.Running hung = Product.start(folder, Map.of(), List.of("./main", "hang"))) {
      String attach = "$IW attach --timeout 60 " + hung.process().pid();

      assertContains(expect(0, attach + " --write-baseline known").out(), "DEADLOCK");
      assertContains(expect(0, attach + " --baseline known").out(), "accepted by known:4");
    }
  }

  @Test
  void aBadBaselineIsRefusedBeforeTheCommandStarts() throws Exception {
    Files.writeString(folder.resolve("known"), "\r\n# fine\r\nlock-ordre libledger*\r\n");

    Product.Result result = expect(125, "$IW run --baseline known -- touch started");

    assertContains(result.err(), "known, line 3: 'lock-ordre' is neither");
    assertEquals(1, result.err().lines().count(), result.err());
    assertFalse(Files.exists(folder.resolve("started")));
  }

  @Test
  void aBadBaselineFromAPipeCostsNeitherTheRunNorItsReport() throws Exception {
    Product.Result result =
        expect(
            125,
            "$IW run --baseline <(echo abc) --write-baseline new --json r.json -- ./main lucky");

    assertEquals("done\n", result.out());
    assertContains(result.err(), "line 1: a fingerprint has 12", "HAZARD lock-order");
    assertEquals("hazard", Product.json(folder.resolve("r.json")).get("verdict").asText());
    assertFalse(Files.exists(folder.resolve("new")));
  }

  @Tag("long-runs")
  @Test
  void theAgentAloneTakesTheSameOptions() throws Exception {
    Samples.build(
        "maven",
        folder,
        """
        echo 'package shop; class Main { public static void main(String[] a) { new Catalogue(); } }' >Main.java
        javac -d . Main.java "$SRC/src/main/java/shop/Catalogue.java"
        """);
    Files.writeString(folder.resolve("known"), "init-cycle shop.Cat*\n");

    Product.Result result =
        expect(
            137,
            "java -javaagent:$($IW path agent)=on-deadlock=kill,baseline=known,junit=r.xml shop.Main");

    Path xml = folder.resolve("r.xml");
    Product.await(
        "the report is written",
        () -> Files.exists(xml) && Files.readString(xml).endsWith("</testsuites>\n"));
    assertTrue(
        Files.readString(xml).contains("Accepted by known:1"), result + Files.readString(xml));
  }
}
