package org.initwatch.it;

import static org.initwatch.it.CoreFiles.assertDeadlock;
import static org.initwatch.it.CoreFiles.assertOnlyExplained;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What one moment of a process proves, and what it only explains. */
class CoreVerdictsIT {
  private static final String LOCKS_TWICE =
      """
      import signal, sys, threading
      signal.signal(signal.SIGALRM, lambda *_: sys.exit())
      if "handler" not in sys.argv:
          signal.signal(signal.SIGALRM, signal.SIG_IGN)
      signal.alarm(1000)
      lock = threading.Lock()
      print(flush=True)
      with lock, lock:
          pass
      """;

  @TempDir Path scratch;
  private CoreFiles cores;

  @BeforeEach
  void prepare() {
    cores = new CoreFiles(scratch);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "phdr-walk-dladdr/hang",
        "ompt-openblas-livelock/hang",
        "py-lock-cycle/lock",
        "jvm-superclass-constant/hang",
        "static-guard-before-main/hang"
      })
  void aCoreGivesTheDeadlockThatAttachFinds(String name) throws Exception {
    try (Product.Running hung = cores.start(Case.named(name))) {
      JsonNode live =
          cores.report("attach", "--timeout", "60", String.valueOf(hung.process().pid())).finding();
      Scenarios.Outcome dead = cores.analyze(cores.byGcore(hung, "hung"));

      assertDeadlock(dead);
      for (String field : List.of("severity", "rule", "participants", "fingerprint")) {
        assertEquals(live.get(field), dead.finding().get(field), field);
      }
      assertEquals("hung", dead.finding().at("/processes/0/core").asText());
    }
  }

  static Stream<Case> healthyCases() throws Exception {
    return Case.all().stream().filter(each -> each.name().startsWith("healthy-"));
  }

  @Tag("long-runs")
  @ParameterizedTest
  @MethodSource("healthyCases")
  void noCoreOfAHealthyCaseGivesADeadlock(Case healthy) throws Exception {
    List<String> taken = new ArrayList<>();
    try (Product.Running running = cores.start(healthy)) {
      // It may end while gcore starts.
      for (int i = 0; i < 5 && running.process().isAlive(); i++) {
        String core = "moment" + i + "." + running.process().pid();
        if (Product.shell(scratch, "gcore -o " + core.replace('.', ' ')).status() == 0) {
          taken.add(core);
        }
      }
    }
    assumeTrue(!taken.isEmpty(), "it ended before a core could be taken");
    assertOnlyExplained(cores.analyze(taken.toArray(String[]::new)));
  }

  @Tag("long-runs")
  @Test
  void threadsThatQueueForLocksAreNoDeadlock() throws Exception {
    cores.buildSample("app");
    try (Product.Running busy = cores.startReady(Map.of(), "app/office", "contend")) {
      assertOnlyExplained(
          cores.analyze(
              cores.byGcore(busy, "one"),
              cores.byGcore(busy, "two"),
              cores.byGcore(busy, "three")));
    }
  }

  @Test
  void aSpinInAStartUpThatIsEnteredAgainIsADeadlock() throws Exception {
    Scenarios.Outcome outcome = inPlugIn("ledger_start", "ledger_start");

    assertDeadlock(outcome);
    assertContains(outcome.result().out(), "DEADLOCK init-reentry", "libplugin.so constructor");
  }

  @ParameterizedTest
  @CsvSource({
    "ledger_load, ledger_register, spins",
    "ledger_verify, ledger_verify, libplugin.so constructor",
    "ledger_poll_helper, ledger_poll_helper, libplugin.so constructor",
    "ledger_await_helper, ledger_await_helper, waits for semaphore helper_done"
  })
  void aPlugInThatIsSlowInItsHostIsOnlyExplained(String outer, String inner, String words)
      throws Exception {
    Scenarios.Outcome outcome = inPlugIn(outer, inner);

    assertOnlyExplained(outcome);
    assertContains(outcome.result().out(), inner, words);
  }

  private Scenarios.Outcome inPlugIn(String outer, String inner) throws Exception {
    cores.buildSample("app");
    try (Product.Running hung =
        cores.startReady(Map.of("PLUGIN_CALLS", inner), "app/office", outer)) {
      return cores.analyze(cores.byGcore(hung, "one"), cores.byGcore(hung, "two"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ledger_lock_twice", "ledger_initialise"})
  void aThreadThatWaitsForItselfIsADeadlock(String function) throws Exception {
    cores.buildSample("app");
    Scenarios.Outcome outcome = stuck(1, "app/office", "ready", function);

    assertDeadlock(outcome);
    assertContains(outcome.result().out(), function, "ledger.c:");
  }

  @Test
  void aWaitForNobodyIsOnlyExplained() throws Exception {
    try (Product.Running hung = cores.start(Case.named("condvar-destroyed-at-exit/hang"))) {
      assertDeadlock(
          cores.report("attach", "--timeout", "60", String.valueOf(hung.process().pid())));
      Scenarios.Outcome dead = cores.analyze(cores.byGcore(hung, "hung"));

      assertOnlyExplained(dead);
      assertContains(dead.result().out(), "libengine.so", "pthread_cond_destroy");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "os.read(9, 1) | no-answer | waits for descriptor 9",
        "select.epoll().poll() | no-answer | waits for one of its descriptors",
        "socket.create_server(('127.0.0.1', 0)).accept() | idles | waits for a client",
        "select.select([], [], [], 1000) | sleeps | sleeps in"
      })
  void aWaitForADescriptorIsNoSleep(String call, String cause, String words) throws Exception {
    String program = "import os, select, socket; os.dup2(os.pipe()[0], 9); print(flush=True); ";
    try (Product.Running idle = cores.startReady(Map.of(), "python3", "-c", program + call)) {
      Path stat = Path.of("/proc/" + idle.process().pid() + "/stat");
      Product.await("it sleeps", () -> Files.readString(stat).contains(") S "));
      Scenarios.Outcome outcome = cores.analyze(cores.byGcore(idle, "idle"));

      assertOnlyExplained(outcome);
      assertEquals(cause, outcome.report().at("/explanations/0/cause/kind").asText());
      assertContains(outcome.result().out(), words);
    }
  }

  @Test
  void aCycleUnderAnAlarmIsADeadlockOnlyWithoutAHandler() throws Exception {
    cores.buildSample("app");
    assertAwaitsAlarm(stuck(2, "app/office", "handle-alarm", "alarm", "cycle"));
    assertAwaitsAlarm(stuck(2, "app/office", "handle-alarm", "timer", "cycle"));
    assertDeadlock(stuck(2, "app/office", "alarm", "cycle"));
    assertDeadlock(stuck(2, "app/office", "handle-alarm", "cycle"));
  }

  @Tag("long-runs")
  @Test
  void theShimTellsOfAnAlarmWhereBindingCannot() throws Exception {
    cores.buildSample("app");
    List<String> recorded =
        List.of(
            Product.LAUNCHER, "record", "--log", "log", "--", "env", "LD_BIND_NOW=1", "app/office");
    assertAwaitsAlarm(
        stuck(
            2,
            Product.join(recorded, List.of("handle-alarm", "alarm", "cycle"))
                .toArray(String[]::new)));
    assertDeadlock(stuck(2, "env", "LD_BIND_NOW=1", "app/office", "cycle"));
  }

  @ParameterizedTest
  @MethodSource("org.initwatch.it.Python#all")
  void pythonsOwnHandlerForAnAlarmIsSeen(Python python) throws Exception {
    assertAwaitsAlarm(stuck(1, python.executable(), "-c", LOCKS_TWICE, "handler"));
    assertDeadlock(stuck(1, python.executable(), "-c", LOCKS_TWICE));
  }

  @Tag("long-runs")
  @Test
  void aCoreFromOutsideAPidNamespaceHasTheOwnersOfLocks() throws Exception {
    String unshare = "unshare --user --map-root-user --pid --fork --kill-child";
    assumeTrue(Product.shell(scratch, unshare + " true").status() == 0, "no namespaces");
    cores.buildSample("app");
    try (Product.Running outer =
        cores.startReady(Map.of(), (unshare + " app/office cycle").split(" ", -1))) {
      long pid = outer.process().children().findFirst().orElseThrow().pid();
      CoreFiles.awaitWaiters(pid, 2);

      assertDeadlock(cores.analyze(cores.byGcore(pid, "hung")));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "pass-on-abort"})
  void theKernelsCoreAfterSigabrtHasTheDeadlock(String handler) throws Exception {
    cores.buildSample("app");
    try (Product.Running hung = cores.startStuck(2, "app/office", handler, "cycle")) {
      Scenarios.Outcome outcome = cores.analyze(cores.byKernel(hung, true));

      assertDeadlock(outcome);
      assertContains(outcome.result().out(), "mutex accounts", "mutex journal", "ledger.c:");
      assertFalse(outcome.result().out().contains("pass_on"), outcome.result().out());
    }
  }

  @Test
  void aCrashIsCalledOne() throws Exception {
    assertContains(
        ended("ledger_lacks_this"),
        "caused the SIGSEGV that ended the process",
        "office.c:",
        "got SIGSEGV");
  }

  @ParameterizedTest
  @ValueSource(strings = {"nothing", "pass-on-abort"})
  void aWatchdogsAbortLeavesTheMainThreadsWaitInTheReport(String handler) throws Exception {
    assertContains(
        ended(handler, "watchdog"), "caused the SIGABRT", "watchdog", "waits for semaphore never");
  }

  private String ended(String... steps) throws Exception {
    cores.buildSample("app");
    try (Product.Running program =
        cores.startReady(
            Map.of(), Product.join(List.of("app/office"), List.of(steps)).toArray(String[]::new))) {
      Scenarios.Outcome outcome = cores.analyze(cores.byKernel(program, false));
      assertOnlyExplained(outcome);
      return outcome.result().out();
    }
  }

  @Test
  void theCoresOfRanksGiveOneReport() throws Exception {
    cores.buildSample("app");
    try (Product.Running zero = cores.startReady(Map.of("RANK", "0"), "app/office", "contend");
        Product.Running one = cores.startStuck(2, "env", "RANK=1", "app/office", "cycle")) {
      Scenarios.Outcome job = cores.analyze(cores.byGcore(zero, "a"), cores.byGcore(one, "b"));

      assertDeadlock(job);
      assertContains(
          job.result().out(), "in office on rank 1 (", "from b)", "rank 0: no fault found");
    }
  }

  private Scenarios.Outcome stuck(int waiters, String... command) throws Exception {
    try (Product.Running hung = cores.startStuck(waiters, command)) {
      return cores.analyze(cores.byGcore(hung, "hung-" + hung.process().pid()));
    }
  }

  private static void assertAwaitsAlarm(Scenarios.Outcome outcome) {
    assertOnlyExplained(outcome);
    assertContains(outcome.result().out(), "but for an alarm");
  }
}
