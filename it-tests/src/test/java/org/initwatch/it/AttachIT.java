package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Diagnosis of a process that was started with nothing preloaded. */
class AttachIT {
  // Where Yama allows only ancestors to inspect a process, it must ask to be inspected.
  static final List<String> INSPECTABLE =
      List.of(
          "python3",
          "-c",
          "import ctypes, os, sys; ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1), 0, 0, 0); os.execvp(sys.argv[1], sys.argv[1:])");

  @TempDir Path scratch;

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "ompt-openblas-livelock/hang, init-reentry, libprofiler-sdk.so",
    "exit-from-constructor/hang, loader-lock-cycle, libsharedmem.so constructor",
    "phdr-walk-dladdr/hang, loader-lock-cycle, libmemhooks.so",
    "static-guard-before-main/hang, init-reentry, libcomm.so constructor",
    "fork-openmp-pool/hang, fork-inherited, libsearch.so",
  })
  void aHangIsNamedAndTheProcessLeftAsItWas(String name, String rule, String text)
      throws Exception {
    try (Product.Running hung = startInspectable(name)) {
      Product.Result result =
          Product.initwatch(
              scratch,
              "attach",
              "--timeout",
              "60",
              "--log",
              "log",
              String.valueOf(hung.process().pid()));

      assertEquals(66, result.status(), result.toString());
      assertContains(result.out(), "DEADLOCK " + rule, text);
      assertEquals(result.out(), Product.initwatch(scratch, "analyze", "log").out());
      String status = Files.readString(Path.of("/proc/" + hung.process().pid() + "/status"));
      assertTrue(
          status.contains("TracerPid:\t0") && status.matches("(?s).*State:\t[RS].*"), status);
    }
  }

  @Tag("long-runs")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "healthy-busy-constructor/fixed",
        "healthy-spin-wait/fixed",
        "healthy-idle-pool/fixed"
      })
  void aHealthyProcessIsCleanAndFinishes(String name) throws Exception {
    try (Product.Running healthy = startInspectable(name)) {
      Product.Result result = attach(healthy);
      assertEquals(0, result.status(), result.toString());
      assertTrue(result.out().startsWith("initwatch: clean"), result.toString());
      assertEquals(0, healthy.finish().status());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "random_bytes_come_whole",
        "a_socket_takes_each_write_whole",
        "yields_and_long_calls_alternate"
      })
  void aSurveyOfAWorkingProcessCutsNoCallShort(String scenario) throws Exception {
    try (Product.Running working = startScenario("exit", scenario)) {
      Product.Result survey = attach(working, "--timeout", "1");

      assertFalse(survey.out().contains("DEADLOCK"), survey.toString());
      assertEquals(new Product.Result(0, "", ""), working.finish());
    }
  }

  @Test
  void aRingOfJoinsIsNamed() throws Exception {
    try (Product.Running hung = startScenario("main", "ring_of_joins")) {
      assertContains(attach(hung, "--timeout", "60").out(), "DEADLOCK lock-cycle", "3 threads");
    }
  }

  @Tag("long-runs")
  @ParameterizedTest
  @ValueSource(strings = {"spin_for_nobody", "yield_for_nobody", "yield_by_syscall_for_nobody"})
  void aSpinIsNamed(String scenario) throws Exception {
    try (Product.Running hung = startScenario("constructor", scenario)) {
      assertContains(attach(hung, "--timeout", "60").out(), "DEADLOCK no-releaser", scenario);
    }
  }

  @Test
  void aCycleThatAnAlarmMayEndIsToldButIsNoDeadlock() throws Exception {
    try (Product.Running hung = startScenario("main", "cycle_under_a_distant_alarm")) {
      Product.Result result = attach(hung, "--timeout", "3");

      assertEquals(124, result.status(), result.toString());
      assertContains(result.out(), "host is deadlocked unless an alarm is set");
    }
  }

  private Product.Result attach(Product.Running process, String... options) throws Exception {
    List<String> command = Product.join(List.of(Product.LAUNCHER, "attach"), List.of(options));
    return Product.execute(
        scratch, Map.of(), Product.join(command, List.of(String.valueOf(process.process().pid()))));
  }

  private static Product.Running startScenario(String phase, String name) throws Exception {
    return Product.start(
        Scenarios.folder(), Map.of(), Product.join(INSPECTABLE, List.of("./host", phase, name)));
  }

  private static Product.Running startInspectable(String name) throws Exception {
    return Case.named(name).start(INSPECTABLE.toArray(String[]::new));
  }
}
