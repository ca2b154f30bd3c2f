package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Diagnosis of a process that was started with nothing preloaded. */
class AttachIT {
  @TempDir Path scratch;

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

  @ParameterizedTest
  @ValueSource(
      strings = {
        "healthy-busy-constructor/fixed",
        "healthy-spin-wait/fixed",
        "healthy-idle-pool/fixed"
      })
  void aHealthyProcessIsCleanAndFinishes(String name) throws Exception {
    try (Product.Running healthy = startInspectable(name)) {
      assertEquals(
          new Product.Result(0, "initwatch: clean\n", ""),
          Product.initwatch(scratch, "attach", String.valueOf(healthy.process().pid())));
      assertEquals(0, healthy.finish().status());
    }
  }

  // Where Yama allows only ancestors to inspect a process, it must ask to be inspected.
  private static Product.Running startInspectable(String name) throws Exception {
    return Case.named(name)
        .start(
            "python3",
            "-c",
            "import ctypes, os, sys; ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1), 0, 0, 0); os.execvp(sys.argv[1], sys.argv[1:])");
  }
}
