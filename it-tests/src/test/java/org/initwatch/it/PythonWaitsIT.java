package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Deadlocks of Python programs, each with a heartbeat thread, and programs that only seem stuck.
 */
class PythonWaitsIT {
  private static final String HANGS =
      """
      locks | DEADLOCK lock-cycle | "MainThread" | "other" | through Lock inner #1 and Lock inner #2 | nest holds Lock inner #2 (hangs.py:@takes) | hangs.py:@wants
      rlocks | DEADLOCK lock-cycle | holds RLock | hangs.py:@takes | hangs.py:@wants
      conditions | DEADLOCK lock-cycle | hangs.py:@takes | hangs.py:@wants
      rlocks_by_hand | DEADLOCK lock-cycle | waits for RLock inner | hangs.py:@acquires
      wrapped_locks | DEADLOCK lock-cycle | hangs.py:@wraps
      twice | DEADLOCK self-deadlock | get holds Lock self.guard (hangs.py:@gets) | hangs.py:@fills | make it a threading.RLock
      join_under_lock | DEADLOCK lock-cycle | thread "filler" to end | hangs.py:@joins | hangs.py:@fills
      joins | DEADLOCK lock-cycle | 3 threads
      join_in_import | DEADLOCK init-cycle | imports slow_module | hangs.py:@imports | slow_module.py:@reimports | slow_module.py:@joins_in_import | Fix slow_module.py:
      logging_under_lock | DEADLOCK lock-cycle | "reporter" | hangs.py:@formats | hangs.py:@logs
      mutex_and_interpreter | DEADLOCK lock-cycle | INTERPRETER | "collector" | hangs.py:@keeps | Fix libnative.so:
      fork_under_lock | DEADLOCK fork-inherited | forks this process (hangs.py:@forks) <- fix this | hangs.py:@inherits | "refresher" held Lock lock (hangs.py:@refreshes) | spawn or forkserver
      fork_under_rlock | DEADLOCK fork-inherited | hangs.py:@forks | "refresher" held RLock lock
      crash_in_load | CRASH load-crash | crash_in_load calls vendor.load (hangs.py:@loads) | vendor/__init__.py:@vendor_loads | libcrashing.so constructor
      """;

  @TempDir Path scratch;

  static Stream<Arguments> hangs() {
    return forEachPython(HANGS.lines().map(row -> row.split(" ", 2)[0]).toList());
  }

  static Stream<Arguments> healthy() {
    return forEachPython(
        List.of(
            "lock_as_signal",
            "signal_inside_with",
            "released_by_a_third",
            "released_from_afar",
            "released_inside_with",
            "condition_gives_up_its_lock",
            "after_a_with_has_ended",
            "cycle_with_a_time_limit",
            "cycle_under_an_alarm",
            "released_by_a_handler",
            "forked_child_idles",
            "slow_holder_of_the_interpreter"));
  }

  private static Stream<Arguments> forEachPython(List<String> names) {
    return Python.all().stream()
        .flatMap(python -> names.stream().map(name -> Arguments.of(python, name)));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("hangs")
  void aDeadlockIsToldInTheUsersLines(Python python, String name) throws Exception {
    String row =
        HANGS.lines().filter(each -> each.startsWith(name + " ")).findFirst().orElseThrow();
    String expected =
        row.substring(row.indexOf('|') + 2)
            .replace("INTERPRETER", python.isFreeThreaded() ? "stop-the-world" : "the GIL");

    String report = report(python.executable(), "hangs.py", name);

    assertContains(report, Python.withLines(expected).split(" \\| "));
    assertFalse(report.matches("(?s).*(_PyEval|Fix (lib)?python|_ctypes|not seen).*"), report);
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("healthy")
  void aProgramThatGoesOnIsLeftAlone(Python python, String name) throws Exception {
    assertEquals(
        new Product.Result(0, "", ""), run(python.executable(), "-Wignore", "healthy.py", name));
  }

  @ParameterizedTest
  @ValueSource(strings = {"shared-embedder", "static-embedder", "stripped-embedder"})
  void anEmbeddedPythonIsReadToo(String program) throws Exception {
    assertContains(
        report("./" + program, "hangs.py", "locks"),
        Python.withLines("hangs.py:@takes"),
        "\"other\"");
  }

  @Test
  void theExtensionThatJoinsWithTheGilIsBlamed() throws Exception {
    assertContains(
        report(Python.SYSTEM.executable(), "hangs.py", "join_in_c"),
        Python.withLines("hangs.py:@notifies"),
        "waits for the GIL, which \"MainThread\" holds",
        "Fix libnative.so: release the GIL");
  }

  @Test
  void theTestThatPytestRunsIsNamedAndItsMachineryIsNot() throws Exception {
    String report =
        report(
            Python.SYSTEM.executable(), "-m", "pytest", "-p", "no:cacheprovider", "test_sample.py");

    assertContains(report, "Test test_sample.py::test_cache", "Fix hangs.py:");
    assertFalse(report.substring(0, report.indexOf("Evidence")).contains("pluggy"), report);
  }

  @Test
  void everyFormatPointsAtTheUsersLine() throws Exception {
    Product.execute(
        Python.folder(),
        Map.of("TMPDIR", scratch.toString(), "GITHUB_WORKSPACE", Python.folder().toString()),
        List.of(
            Product.LAUNCHER,
            "run",
            "--json",
            scratch + "/json",
            "--sarif",
            scratch + "/sarif",
            "--junit",
            scratch + "/junit",
            "--html",
            scratch + "/html",
            "--",
            Python.SYSTEM.executable(),
            "hangs.py",
            "twice"));

    String line = Python.withLines("@fills");
    JsonNode frame =
        Product.json(scratch.resolve("json"))
            .at("/findings/0/threads/0/stack")
            .valueStream()
            .filter(each -> each.has("module"))
            .findFirst()
            .orElseThrow();
    assertEquals(
        List.of("hangs.py", "fill", line),
        Stream.of("module", "function", "line").map(name -> frame.get(name).asText()).toList());
    line = Python.withLines("@calls_fill");
    JsonNode place =
        Product.json(scratch.resolve("sarif")).at("/runs/0/results/0/locations/0/physicalLocation");
    assertEquals("hangs.py", place.at("/artifactLocation/uri").asText());
    assertEquals(line, place.at("/region/startLine").asText());
    assertContains(Files.readString(scratch.resolve("junit")), "hangs.py:" + line);
    assertContains(Files.readString(scratch.resolve("html")), "hangs.py:" + line);
  }

  @Test
  void aBaselineThatKnowsOnlyNativeFramesStillAccepts() throws Exception {
    String python = Python.SYSTEM.executable();
    launch(List.of("--sarif", scratch + "/sarif"), python, "hangs.py", "join_in_c");
    JsonNode fingerprints =
        Product.json(scratch.resolve("sarif")).at("/runs/0/results/0/partialFingerprints");
    assertNotEquals(fingerprints.get("initwatch/v1"), fingerprints.get("initwatch/v2"));

    for (String entry : List.of(fingerprints.get("initwatch/v1").asText(), "lock-cycle python*")) {
      Path baseline = Files.writeString(scratch.resolve("baseline"), entry);
      assertContains(
          launch(List.of("--baseline", baseline.toString()), python, "hangs.py", "join_in_c").err(),
          "accepted by");
    }
  }

  /** With single spaces, and on one line. */
  private String report(String... command) throws Exception {
    Product.Result result = run(command);
    assertEquals(66, result.status(), result.toString());
    return result.err().replaceAll("\\s+", " ");
  }

  private Product.Result run(String... command) throws Exception {
    return launch(List.of(), command);
  }

  private Product.Result launch(List<String> options, String... command) throws Exception {
    List<String> launcher =
        Product.join(List.of(Product.LAUNCHER, "run", "--timeout", "30"), options);
    return Product.execute(
        Python.folder(),
        Map.of("TMPDIR", scratch.toString()),
        Product.join(launcher, Product.join(List.of("--"), List.of(command))));
  }
}
