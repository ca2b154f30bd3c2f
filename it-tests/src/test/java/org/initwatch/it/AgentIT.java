package org.initwatch.it;

import static org.initwatch.it.JavaPrograms.AGENT;
import static org.initwatch.it.JavaPrograms.command;
import static org.initwatch.it.JavaPrograms.watch;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.DataInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.initwatch.it.JavaPrograms.Watched;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's two ways in, and its manners as a guest. */
class AgentIT {
  private static final String QUICK = "Healthy.oppositeOrdersApartByAJoin";

  @TempDir Path scratch;

  static Stream<Case> casesForTheAgentAlone() throws Exception {
    List<String> names =
        List.of(
            "jvm-superclass-constant/hang",
            "jvm-onload-findclass/hang",
            "jvm-ompt-openblas-livelock/hang",
            "healthy-jvm-slow-onload/fixed");
    return Case.all().stream().filter(each -> names.contains(each.toString()));
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @MethodSource("casesForTheAgentAlone")
  void aloneItHasTheVerdictWrittenBeforeTheJvmEnds(Case each) throws Exception {
    each.assumeItCanRun();
    // Under any name, and with no installation beside it.
    Path jar = Files.copy(Path.of(AGENT), scratch.resolve("copy.jar"));
    List<String> command = new ArrayList<>(each.command());
    command.add(
        1,
        "-javaagent:%s=on-deadlock=kill,log=%s/log,json=%<s/report.json".formatted(jar, scratch));
    Product.Result result = Product.execute(each.folder(), each.variables(), command);

    JsonNode report = Product.json(scratch.resolve("report.json"));
    assertEquals(each.expectedVerdict(), report.get("verdict").asText(), result.toString());
    assertContains(report.get("gaps").toString(), "the shim would add");
  }

  @Test
  void aloneItLeavesAHungJvmRunningAndCleansUpAfterIt() throws Exception {
    Path temporary = Files.createDirectory(scratch.resolve("tmp"));
    Map<String, String> variables = new HashMap<>();
    variables.put(
        "JAVA_TOOL_OPTIONS", "-Djava.io.tmpdir=" + temporary + " -javaagent:" + AGENT + "=log=log");
    try (Product.Running jvm = Product.start(scratch, variables, command("Hangs.monitors"))) {
      Product.await("the report", () -> jvm.err().contains("left as it is"));
      assertContains(jvm.err(), "DEADLOCK", "Account.credit");
      assertTrue(jvm.process().isAlive());
      try (Stream<Path> unpacked = Files.list(temporary)) {
        assertEquals(
            PosixFilePermissions.fromString("rwx------"),
            Files.getPosixFilePermissions(unpacked.findAny().orElseThrow()));
      }
    }
    Product.await(
        "the unpacked files are gone",
        () -> {
          try (Stream<Path> files = Files.list(temporary)) {
            return files.findAny().isEmpty();
          }
        });
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource({
    "=colour=blue, -Dunused, has no option --colour",
    "'', -Djava.io.tmpdir=/no/such/folder, /no/such/folder"
  })
  void aFailureOfItsOwnIsOneWarning(String options, String property, String cause)
      throws Exception {
    Product.Result result =
        Product.execute(
            scratch, Map.of(), command(QUICK, property, "-javaagent:" + AGENT + options));
    assertEquals("done\n", result.out());
    assertEquals(1, result.err().lines().filter(line -> line.contains("initwatch:")).count());
    assertContains(result.err(), "the program runs without it", cause);
  }

  @Test
  void aloneItStartsWithSigchldIgnoredAndPassesCheckedJni() throws Exception {
    List<String> ignoring = List.of("bash", "-c", "trap '' CHLD; exec \"$@\"", "bash");
    List<String> java = command(QUICK, "-Xcheck:jni", "-javaagent:" + AGENT + "=json=report.json");
    Product.Result result = Product.execute(scratch, Map.of(), Product.join(ignoring, java));
    assertEquals(new Product.Result(0, "done\n", ""), result);
    assertEquals("clean", Product.json(scratch.resolve("report.json")).get("verdict").asText());
  }

  @Test
  void checkedJniHasNothingToSayAboutIt() throws Exception {
    Watched run = watch(scratch, command(QUICK, "-Xcheck:jni"));
    assertEquals(new Product.Result(0, "done\n", ""), run.result());
  }

  @Test
  void givenTwiceItRunsOnce() throws Exception {
    Watched run = watch(scratch, command("Hazards.monitors", "-javaagent:" + AGENT));
    run.assertVerdict("hazard");
    assertEquals(1, run.result().err().lines().filter(line -> line.contains("HAZARD")).count());
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(strings = {"--limit-modules=java.base", "-XX:DumpLoadedClassList=classes.txt"})
  void aJvmThatCouldNotTakeItRunsWithTheShimAlone(String option) throws Exception {
    Watched run = watch(scratch, command(QUICK, option));
    assertEquals(0, run.result().status(), run.result().toString());
    assertContains(run.result().out(), "done");
    assertContains(run.result().err(), "ran without the agent");
  }

  @Test
  void itsHooksKeepNoObjectAliveAndBreakNoClass() throws Exception {
    assertEquals(
        new Product.Result(0, "done\n", ""), watch(scratch, command("Unharmed.all")).result());
  }

  @Test
  void theJitCompilersAcceptWovenLocks() throws Exception {
    Watched run =
        watch(
            scratch,
            command(
                "Healthy.oppositeOrdersBehindAGate",
                "-Xcomp",
                "-XX:-TieredCompilation",
                "-XX:CompileCommand=compileonly,Healthy::payBehind",
                "-XX:CompileCommand=compileonly,Account::*",
                "-XX:CompileCommand=dontinline,Account::*",
                "-XX:+PrintCompilation",
                "-Xlog:monitormismatch"));
    assertContains(run.result().out(), "Healthy::payBehind (", "Account::pay (");
    assertEquals(
        List.of(),
        run.result()
            .out()
            .lines()
            .filter(
                line ->
                    line.matches(
                        "(?i).*(compile skipped|monitor mismatch|not compilable.*(Account::|payBehind)).*"))
            .toList());
  }

  @Test
  void theTimelineShowsShutdownHooks() throws Exception {
    watch(scratch, command("Healthy.slowShutdownHook"));
    assertContains(Product.initwatch(scratch, "timeline", "log").out(), "shutdown hook flush");
  }

  @Test
  void theTimelineShowsPanamaLookUps() throws Exception {
    watch(scratch, command("Panama.lookUp"));
    assertContains(
        Product.initwatch(scratch, "timeline", "log").out(),
        "libraryLookup(\"libpair.so\") from Panama");
  }

  @Test
  void theJarHasOnlyItsOwnPackagesAndAnEntryPointThatOldJvmsCanLoad() throws Exception {
    try (ZipFile jar = new ZipFile(AGENT)) {
      assertEquals(
          List.of("java/lang/InitwatchHoldTable.class", "java/lang/InitwatchHooks.class"),
          jar.stream()
              .map(ZipEntry::getName)
              .filter(name -> name.endsWith(".class") && !name.startsWith("org/initwatch/agent/"))
              .sorted()
              .toList());
      DataInputStream entry =
          new DataInputStream(
              jar.getInputStream(jar.getEntry("org/initwatch/agent/Premain.class")));
      assertEquals(52, entry.readLong() & 0xffff);
    }
  }
}
