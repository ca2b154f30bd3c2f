package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Cores of the emulated machine, read there and here. It runs only under {@code -Parm}. */
@Tag("arm")
class ArmCoresIT {
  private static final Map<String, String> DUMP =
      Map.of(
          "gcore",
          "gcore -o /tmp/dump $pid; mv /tmp/dump.$pid /tmp/dump",
          "the kernel",
          """
          echo /tmp/dump >/proc/sys/kernel/core_pattern
          prlimit --pid $pid --core=unlimited
          kill -ABRT $pid
          while [ -e /proc/$pid/exe ]; do sleep 0.1; done
          """);

  // Distributions' kernels dump the libraries' first pages by default. This one must be told to.
  private static final String SCRIPT =
      """
      set -e
      pid=%d
      echo $((0x$(cat /proc/$pid/coredump_filter) | 0x10)) >/proc/$pid/coredump_filter
      %s
      cp --sparse=always /tmp/dump dump
      rm /tmp/dump
      """;

  @TempDir Path scratch;

  @ParameterizedTest(name = "{0}, by {1}")
  @CsvSource({
    "phdr-walk-dladdr/hang, gcore",
    "ompt-openblas-livelock/hang, the kernel",
    "py-lock-cycle/lock, the kernel",
    "jvm-superclass-constant/hang, the kernel"
  })
  void aCoreGivesTheDeadlockThatAttachFinds(String name, String writer) throws Exception {
    CoreFiles cores = new CoreFiles(scratch);
    JsonNode live;
    try (Product.Running hung = cores.start(Case.named(name))) {
      long pid = hung.process().pid();
      live = cores.report("attach", "--timeout", "60", String.valueOf(pid)).finding();
      Product.Result dump = Product.shell(scratch, SCRIPT.formatted(pid, DUMP.get(writer)));
      assertEquals(0, dump.status(), dump.toString());
    }
    JsonNode there = cores.analyze("dump").finding();
    String sysroot = ArmMachine.crossCompilers().get("ARM_SYSROOT");
    Product.Result result =
        Product.executeHere(
            scratch,
            Map.of(),
            List.of(
                Product.LAUNCHER_HERE,
                "analyze",
                "--json=here.json",
                "--sysroot",
                sysroot,
                "dump"));
    JsonNode here = Product.json(scratch.resolve("here.json"));

    assertEquals(66, result.status(), result.toString());
    assertTrue(here.get("complete").asBoolean(), result.toString());
    assertEquals(live.get("fingerprint"), there.get("fingerprint"), there.toString());
    assertEquals(live.get("fingerprint"), here.at("/findings/0/fingerprint"), result.toString());
  }
}
