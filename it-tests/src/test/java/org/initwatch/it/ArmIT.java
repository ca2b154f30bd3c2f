package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The aarch64 package on the emulated machine. It runs only under {@code -Parm}. */
@Tag("arm")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ArmIT {
  @RegisterExtension static final Score SCORE = new Score("on emulated arm64");

  /** Of the packages that cases ask for, those that the machine or its cross compilers have. */
  private static final Set<String> PACKAGES =
      Set.of(
          "gcc",
          "g++",
          "clang",
          "libc6-dev",
          "libomp-dev",
          "libopenblas0-openmp",
          "libjemalloc2",
          "libtcmalloc-minimal4");

  /** It names a library by its path on x86-64. */
  private static final String ONLY_FOR_X86 = "openblas-alloc-retry-at-load";

  /** These run besides the native base cases, unless {@code arm.cases} chooses. */
  private static final String SAMPLE =
      "transparent-.*|crash-handler-allocates/hang|orders-to-force/mutexes|py-lock-cycle/.*"
          + "|py-queue-joined-early/hang|jvm-monitor-native-mutex/(hang|fixed)|jvm-superclass-constant/hang";

  /** Emulated, a run that confirms a spin takes about 35 s. */
  private static final String TIMEOUT = "--timeout=120";

  @TempDir Path scratch;

  static Stream<Case> cases() throws IOException {
    String chosen = System.getProperty("arm.cases", "");
    return Case.all().stream()
        .filter(each -> !each.needsConda() && !each.description().has("gpu"))
        .filter(each -> PACKAGES.containsAll(Product.texts(each.description().path("apt"))))
        .filter(each -> !each.name().equals(ONLY_FOR_X86))
        .filter(
            each ->
                chosen.isEmpty()
                    ? isNativeBase(each) || each.toString().matches(SAMPLE)
                    : each.toString().matches(chosen))
        .sorted(Comparator.comparing(each -> CasesIT.LONG.contains(each.name())));
  }

  private static boolean isNativeBase(Case each) {
    return each.description().path("topic").asText("base").equals("base")
        && !List.of("java", "python3").contains(each.command().get(0));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  @Order(Order.DEFAULT + 1)
  void aCaseGetsItsVerdict(Case each) throws Exception {
    if (each.isToBeProved()) {
      ProveIT.check(each, scratch);
    } else {
      CasesIT.check(each, scratch);
    }
  }

  @Test
  void theDemoCatchesItsHang() throws Exception {
    Product.Result demo = Product.initwatch(scratch, "demo");

    assertEquals(0, demo.status(), demo.toString());
    assertContains(
        demo.out(), "DEADLOCK init-reentry", "ompt_start_tool calls dlopen (profiler.c:");
  }

  @Test
  void theDoctorPassesAndSaysHowArmWasTested() throws Exception {
    Product.Result doctor = Product.initwatch(scratch, "doctor");

    assertEquals(0, doctor.status(), doctor.toString());
    assertContains(doctor.out(), "aarch64", "only under emulation");
  }

  @ParameterizedTest(name = "{1} in {0} is {2}")
  @CsvSource({
    "main, two_spin_locks, lock-cycle, spin lock",
    "main, handler_spins_on_interrupted_lock, self-deadlock, <signal handler called>",
    "exit, swap_for_nobody, no-releaser, spins on a flag",
    "exit, yield_by_syscall_for_nobody, no-releaser, spins on a flag",
  })
  void aSpinThatCannotEndIsNamed(String phase, String name, String rule, String text)
      throws Exception {
    JsonNode finding = Scenarios.run(scratch, phase, name, TIMEOUT).finding();

    assertEquals(rule, finding.get("rule").asText(), finding.toString());
    assertContains(finding.toString(), text, name);
  }

  @ParameterizedTest(name = "{1} in {0}")
  @CsvSource({
    "exit, updates_that_steps_break_lose_no_count",
    "exit, a_blocked_sigtrap_stays_blocked_and_keeps_its_handler",
    "exit, yields_and_long_calls_alternate",
    "exit, a_server_idles_until_sigterm",
    "constructor, a_spin_watches_the_clock",
    "constructor, a_loop_counts_in_floating_point",
    "constructor, work_and_epoll_alternate",
  })
  void aHealthyProgramIsLeftAlone(String phase, String name) throws Exception {
    Scenarios.run(scratch, phase, name, "--fail-on", "hazard").assertClean();
  }

  @ParameterizedTest(name = "attach to {0}")
  @CsvSource({
    "ompt-openblas-livelock/hang, init-reentry, libprofiler-sdk.so",
    "phdr-walk-dladdr/hang, loader-lock-cycle, libmemhooks.so"
  })
  void attachNamesAHangAndLeavesItAsItWas(String name, String rule, String text) throws Exception {
    try (Product.Running hung = Case.named(name).start()) {
      String pid = String.valueOf(hung.process().pid());
      Product.Result result = Product.initwatch(scratch, "attach", TIMEOUT, pid);

      assertEquals(66, result.status(), result.toString());
      assertContains(result.out(), "DEADLOCK " + rule, text);
      assertContains(Product.shell(scratch, "cat /proc/" + pid + "/status").out(), "TracerPid:\t0");
      assertTrue(hung.process().isAlive());
    }
  }

  @Test
  void aCallThatAStopMadeFailStartsAgainWithItsFirstArgument() throws Exception {
    Product.executeHere(
        Product.CHECKOUT,
        Map.of(),
        List.of(
            "javac",
            "-proc:none",
            "-cp",
            "analyzer/target/initwatch/lib/analyzer.jar",
            "-d",
            scratch.toString(),
            "it-tests/src/test/samples/tracer/StopOnce.java"));

    Product.Result result =
        Product.shell(
            Scenarios.folder(),
            """
            ./host main epoll_waits_for_sigusr1 &
            sleep 1
            java -cp %s/lib/analyzer.jar:%s StopOnce $!
            sleep 1
            kill -USR1 $! && wait $!
            """
                .formatted(Product.HOME, scratch));

    assertEquals(new Product.Result(0, "OTHER\n", ""), result);
  }

  @Test
  void aLogFromArmReadsOnThisMachine() throws Exception {
    String live = logDeadlock(Product.LAUNCHER, Scenarios.folder(), Product::execute);

    assertEquals(live, analyse(Product.LAUNCHER_HERE, Product::executeHere));
  }

  @Test
  void aLogFromThisMachineReadsOnArm() throws Exception {
    Path built = scratch.resolve("built");
    Product.executeHere(
        Product.CHECKOUT, Map.of(), List.of("it-tests/src/test/c/build", built.toString()));
    String live = logDeadlock(Product.LAUNCHER_HERE, built, Product::executeHere);

    assertEquals(live, analyse(LAUNCHER, Product::execute));
  }

  // No watcher has unwound its stacks, so that is left to the machine that reads it.
  @Test
  void aJournalFromArmIsUnwoundOnThisMachine() throws Exception {
    Product.execute(
        Scenarios.folder(),
        Map.of(),
        List.of(
            LAUNCHER, "record", "--log", scratch + "/log", "./host", "main", "opposite_orders"));

    String report = analyse(Product.LAUNCHER_HERE, Product::executeHere);

    assertContains(report, "lock-order", "mutex second_lock", "orders.c");
    assertFalse(report.contains("libinitwatch"), report);
  }

  private interface Machine {
    Product.Result execute(Path folder, Map<String, String> variables, List<String> command)
        throws Exception;
  }

  private String logDeadlock(String launcher, Path scenarios, Machine machine) throws Exception {
    Product.Result run =
        machine.execute(
            scratch,
            Map.of(),
            Product.join(
                Product.loggingIn(Files.createDirectory(scratch.resolve("log"))),
                List.of(
                    launcher,
                    "run",
                    "--json=live.json",
                    scenarios + "/host",
                    "main",
                    "reader_against_writer")));
    assertEquals(66, run.status(), run.toString());
    return Product.json(scratch.resolve("live.json")).toString();
  }

  private String analyse(String launcher, Machine machine) throws Exception {
    machine.execute(scratch, Map.of(), List.of(launcher, "analyze", "--json=again.json", "log"));
    return Product.json(scratch.resolve("again.json")).toString();
  }
}
