package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real ROCr and libc++, and a stand-in for the CUDA driver. */
class RuntimesIT {
  @TempDir static Path built;
  @TempDir Path scratch;

  @BeforeAll
  static void build() throws Exception {
    Product.Result build =
        Product.execute(
            Product.CHECKOUT,
            Map.of(),
            List.of("it-tests/src/test/runtimes/build", built.toString()));
    assertEquals(0, build.status(), build.toString());
  }

  private Product.Result run(String arguments) throws Exception {
    return Product.shell(
        built, "TMPDIR=" + scratch + " $IW run --timeout 60 --fail-on hazard " + arguments);
  }

  private static void assertSays(int status, Product.Result result, String... parts) {
    assertEquals(status, result.status(), result.toString());
    assertContains(result.err().replaceAll("\\s+", " "), parts);
  }

  @Test
  void aHostFunctionThatNeedsTheLockOfItsStreamsWaiterIsExplained() throws Exception {
    assertSays(
        124,
        run("--stall-after 1 env BLOCKING_SYNC=1 /usr/bin/python3 host_functions.py lock"),
        "No progress",
        "through a GPU stream and Lock pool_lock",
        "synchronise calls cuStreamSynchronize (host_functions.py:18) <- fix this",
        "queued behind the callback on Thread \"CUDA callback thread\"",
        "return_to_pool waits for Lock pool_lock");
  }

  @Test
  void aSpinForAStreamUnderTheGilIsExplained() throws Exception {
    assertSays(
        124,
        run("--timeout 4 /usr/bin/python3 host_functions.py gil"),
        "through a GPU stream and the GIL",
        "host_functions.py: release the GIL");
  }

  @Test
  void aHostFunctionThatGetsWhatItNeedsIsLeftAlone() throws Exception {
    assertEquals(new Product.Result(0, "", ""), run("/usr/bin/python3 host_functions.py nothing"));
  }

  @Test
  void aHandlerThatNeedsTheLockOfItsSignalsWaiterIsExplained() throws Exception {
    assertSays(
        124,
        run("--stall-after 1 env LD_PRELOAD=./libdriver.so ./rocr_user locked"),
        "through an HSA signal and mutex pool_lock",
        "rocr_user: release what the callback needs",
        "Thread \"ROCr event thread\"",
        "return_to_pool");
  }

  @Test
  void aToolThatRocrLoadsIsListedAndDoesNoHarm() throws Exception {
    Product.Result result =
        run(
            "--log %s/log env LD_PRELOAD=./libdriver.so HSA_TOOLS_LIB=$PWD/librocr_tool.so ./rocr_user"
                .formatted(scratch));

    assertEquals(0, result.status(), result.toString());
    assertFalse(result.err().contains("initwatch"), result.toString());
    assertContains(Product.initwatch(scratch, "libs", "log").out(), "OnLoad: picked");
  }

  @Test
  void anotherHostsOnLoadIsNoTool() throws Exception {
    run(
        "--log %s/log /usr/bin/python3 -c 'import ctypes; ctypes.CDLL(\"./librocr_tool.so\").OnLoad()'"
            .formatted(scratch));
    String listed = Product.initwatch(scratch, "timeline", "log").out();

    assertContains(listed, "librocr_tool.so");
    assertFalse(listed.contains("librocr_tool.so OnLoad"), listed);
  }

  private Product.Result runWithLibcxx(String scenario) throws Exception {
    return runWithLibcxx("", scenario);
  }

  // Another library's own copy of libc++ comes first, and must stay that library's.
  private Product.Result runWithLibcxx(String options, String scenario) throws Exception {
    return run(
        "%s /usr/bin/python3 -c 'from ctypes import CDLL; CDLL(\"./libown_copy.so\"); CDLL(\"./libllvm_scenarios.so\").%s()'"
            .formatted(options, scenario));
  }

  @Test
  void aCycleOfLibcxxsOnceFlagsIsNamed() throws Exception {
    assertSays(
        66,
        runWithLibcxx("flags_need_each_other"),
        "DEADLOCK init-cycle",
        "once flag devices_found",
        "once flag registry_filled");
  }

  @Test
  void aThreadWhoseTryOfCallOnceThrewNoLongerHasTheFlag() throws Exception {
    assertEquals(new Product.Result(0, "", ""), runWithLibcxx("a_first_try_throws"));
    assertEquals(
        new Product.Result(0, "", ""),
        run(
            "/usr/bin/python3 -c 'import ctypes; ctypes.CDLL(\"./libgnu_scenarios.so\").a_first_try_throws()'"));
  }

  @Test
  void aCallThatMoldLeftToBeBoundLaterGoesWhereItWould() throws Exception {
    assertEquals(
        new Product.Result(0, "", ""),
        run(
            "/usr/bin/python3 -c 'import ctypes, os; ctypes.CDLL(\"./libmold_scenarios.so\", os.RTLD_LAZY).a_first_try_throws()'"));
  }

  @Test
  void aBaselineThatBlamedLibcxxItselfStillAccepts() throws Exception {
    Path baseline = Files.writeString(scratch.resolve("baseline"), "lock-order python3*\n");

    assertEquals(0, runWithLibcxx("--baseline " + baseline, "mutexes_in_opposite_orders").status());
  }

  @Test
  void aMutexThatLibcxxLocksIsItsCallers() throws Exception {
    Product.Result result = runWithLibcxx("mutexes_in_opposite_orders");

    assertSays(66, result, "HAZARD lock-order", "libllvm_scenarios.so: pool_then_stream");
    String story = result.err().substring(0, result.err().indexOf("Evidence"));
    assertFalse(story.contains("libc++") || story.contains("__mutex"), result.toString());
  }
}
