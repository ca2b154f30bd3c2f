package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The cross-compiled shim under user-mode emulation, which enforces landing pads and signed return
 * addresses. It has no ptrace, so these only record, and this machine's analyzer reads the journal.
 */
@EnabledOnOs(architectures = "amd64")
class ArmShimIT {
  private static final Path BUILT = Product.CHECKOUT.resolve("native-shim/target/aarch64");

  @TempDir static Path programs;
  @TempDir Path scratch;

  @BeforeAll
  static void build() throws Exception {
    succeed("$CHECKOUT/native-shim/build aarch64; $CHECKOUT/it-tests/src/test/arm-shim/build .");
  }

  private static String succeed(String script) throws Exception {
    Map<String, String> variables =
        Map.of(
            "CHECKOUT",
            Product.CHECKOUT.toString(),
            "IW",
            Product.LAUNCHER,
            "SHIM",
            BUILT + "/libinitwatch.so");
    Product.Result result = Product.execute(programs, variables, List.of("bash", "-ec", script));
    assertEquals(0, result.status(), result.toString());
    return result.out();
  }

  /** The timeline, and then the report. */
  private String recorded(String arguments) throws Exception {
    return succeed(
        """
        log=%s
        $IW record --log $log -- true
        qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,pauth-impdef=on \\
            -E LD_PRELOAD=$SHIM -E INITWATCH_JOURNAL=$(echo $log/*/journal) ./main %s
        $IW timeline $log
        $IW analyze $log 2>&1 || [ $? != 125 ]
        """
            .formatted(scratch, arguments));
  }

  @ParameterizedTest(name = "{1} in {0}")
  @CsvSource({
    "liblazy.so, start_by_slot",
    "libbound.so, start_by_slot",
    "liblazy.so, start_by_dlsym",
    "libsigned.so, start_by_dlsym",
  })
  void aToolIsStartedAndSeen(String library, String function) throws Exception {
    assertContains(recorded("tool " + library + " " + function), "ompt_start_tool from " + library);
  }

  @Test
  void aHookOnTheWayIntoALoadDoesNotEndIt() throws Exception {
    String told = recorded("hook-in-load");

    assertContains(told, "dlopen(\"liblazy.so\") RTLD_NOW from main\n");
    assertFalse(told.contains("failed"), told);
  }

  @Test
  void aLoadHasEndedThoughItsReturnAddressIsStillOnTheStack() throws Exception {
    String told = recorded("lock-after-load");

    assertContains(told, "dlopen(\"libplugin.so\")", "initwatch: clean");
    assertFalse(told.contains("unfinished"), told);
  }

  @Test
  void libcxxsFlagsAndLocksArePlacedAtTheirCallers() throws Exception {
    assertContains(
        recorded("flag-against-mutex"),
        "HAZARD lock-order",
        "pass_flag takes once flag",
        "take_mutex would wait for mutex");
  }

  @Test
  void aFirstUseOfStorageThroughADescriptorIsPlacedAtItsUserOrSaidToBeMissed() throws Exception {
    String slots = succeed("readelf -rW /usr/aarch64-linux-gnu/lib/ld-linux-aarch64.so.1");
    boolean isSeen = slots.contains("__tls_get_addr");
    String told = recorded("storage");

    assertEquals(isSeen, told.contains("libplugin.so: own_buffer"), told);
    assertEquals(!isSeen, told.contains("no hazard is predicted from a thread's first use"), told);
  }

  @Test
  void everyHookWithAVersionHasOneThatGlibcHas() throws Exception {
    String script =
        """
        versions() { nm -D --defined-only $1 | sed -n 's/.* [TWi] \\(.*[^@]\\)@@\\?/\\1@/p' | sort; }
        versions $SHIM >hooks
        versions $(aarch64-linux-gnu-gcc -print-file-name=libc.so.6) | comm -23 hooks -
        """;

    assertEquals(List.of(), succeed(script).lines().toList());
    assertContains(succeed("cat hooks"), "pthread_cond_wait@GLIBC_2.17", "mtx_lock@GLIBC_2.34");
  }

  @Test
  void theLibrariesHaveLandingPadsAndSuitLargePages() throws Exception {
    for (String name :
        List.of("libinitwatch.so", "prove/libinitwatch.so", "libinitwatch-agent.so")) {
      String file = BUILT.resolve(name).toString();
      assertContains(succeed("readelf -n " + file), "AArch64 feature: BTI\n");
      assertEquals(
          "0x10000\n", succeed("readelf -lW " + file + " | awk '/LOAD/ {print $NF}' | sort -u"));
    }
  }
}
