package org.initwatch.it;

import static org.initwatch.it.JavaPrograms.AGENT;
import static org.initwatch.it.JavaPrograms.command;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the agent does with no wrapper: hazards, gates, jcmd, and its jar's commands. */
class AgentAloneIT {
  private static final Product.Result UNDISTURBED = new Product.Result(0, "done\n", "");

  @TempDir Path scratch;

  private Product.Result alone(String scenario, String options) throws Exception {
    return Product.execute(
        scratch,
        Map.of(),
        command(scenario, "-javaagent:" + AGENT + "=log=log,json=alone.json," + options));
  }

  private JsonNode report() throws Exception {
    return Product.json(scratch.resolve("alone.json"));
  }

  private Product.Result execute(String... command) throws Exception {
    return Product.execute(scratch, Map.of(), List.of(command));
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "Hazards.monitors",
        "Hazards.locks",
        "Hazards.readWriteLockAndMonitor",
        "Hazards.initialisersThatNeedEachOther",
        "Hazards.interfaceMakesItsImplementation",
        "Hazards.classUsedUnderTheMonitorThatItsInitialiserTakes",
        "HandOffs.mightHangOnTheMonitorThatItsTaskTakes"
      })
  void aHazardHasTheFingerprintThatItHasUnderRun(String scenario) throws Exception {
    assertEquals(0, alone(scenario, "fail-on=hazard").status());
    assertEquals(
        JavaPrograms.watch(scratch, command(scenario)).finding().get("fingerprint"),
        report().at("/findings/0/fingerprint"));
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @MethodSource("org.initwatch.it.JvmWaitsIT#healthy")
  void aHealthyProgramIsCleanAndUndisturbed(String scenario) throws Exception {
    assertEquals(UNDISTURBED, alone(scenario, "gate,fail-on=hazard"));
  }

  @Test
  void aThreadComesAfterTheOneThatStartedIt() throws Exception {
    assertEquals(UNDISTURBED, alone("Healthy.oppositeOrdersApartByAJoin", "gate,fail-on=hazard"));
    assertEquals("prediction", report().at("/gaps/0/affects").asText());
  }

  @Test
  void onlyAGateChangesTheStatus() throws Exception {
    Product.Result told = alone("Hazards.monitors", "fail-on=hazard,write-baseline=known");
    assertEquals(0, told.status(), told.toString());
    assertContains(told.err(), "HAZARD lock-order", "Thread \"first\"", "Account.java:");

    Product.Result gated = alone("Hazards.monitors", "gate,fail-on=hazard");
    assertEquals(66, gated.status(), gated.toString());
    assertEquals("done\n", gated.out());
    assertEquals(0, alone("Hazards.monitors", "gate,fail-on=hazard,baseline=known").status());
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(strings = {"gate,baseline=missing", "gate=true", "gate,fail-on=hazard,hazards=log"})
  void aGateThatCouldNotWorkDoesNotPass(String options) throws Exception {
    Product.Result result = alone("Hazards.monitors", options);
    assertEquals(125, result.status(), result.toString());
    assertEquals("", result.out());
  }

  @Test
  void aHazardThatIsOnlyLoggedIsToldByTheJarsOwnCommandLine() throws Exception {
    assertEquals(UNDISTURBED, alone("Hazards.monitors", "hazards=log"));
    Product.Result analysed = execute("java", "-jar", AGENT, "analyze", "--fail-on=hazard", "log");
    assertEquals(66, analysed.status(), analysed.toString());
    assertContains(analysed.out(), "HAZARD lock-order");

    Product.Result refused = execute("java", "-jar", AGENT, "run", "true");
    assertEquals(125, refused.status());
    assertContains(refused.err(), "has the commands analyze");
  }

  @Test
  void withHazardsOffTheReportSaysSo() throws Exception {
    assertEquals(UNDISTURBED, alone("Hazards.monitors", "hazards=off"));
    assertContains(report().get("gaps").toString(), "no hazards were predicted");
  }

  @Test
  void jcmdLoadsItIntoAHungJvmAfterAMistakeInTheOptions() throws Exception {
    try (Product.Running jvm = Product.start(scratch, Map.of(), command("Hangs.monitors"))) {
      String pid = Long.toString(jvm.process().pid());
      Path threads = Path.of("/proc", pid, "task");
      // Earlier, jcmd's signal would end the JVM.
      Product.await(
          "the JVM handles signals",
          () -> Product.shell(threads, "cat */comm").out().contains("Signal Dispatch"));
      String jcmd = System.getProperty("java.home") + "/bin/jcmd";
      execute(jcmd, pid, "JVMTI.agent_load", AGENT, "\"colour=blue\"");
      assertContains(jvm.err(), "has no option --colour");

      execute(jcmd, pid, "JVMTI.agent_load", AGENT, "\"on-deadlock=kill,log=log,text=%p.txt\"");
      Product.Result result = jvm.finish();
      assertEquals(137, result.status(), result.toString());
      assertContains(Files.readString(scratch.resolve(pid + ".txt")), "DEADLOCK", "Account.credit");
      assertTrue(
          result.err().lines().reduce("", (earlier, last) -> last).contains("(status 137)"),
          result.err());
    }
  }
}
