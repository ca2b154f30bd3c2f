package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hangs that cannot be proved get their cause, and slow or idle programs are left alone. */
class StallsIT {
  private static final String PYTHON = "/usr/bin/python3";
  private static final String STALLS =
      """
      locks_by_hand | cycle | likely: that is up to Thread "other" | stalls.py:@by_hand | in one order
      nested_task | cycle | seen: that task is run by Thread "pool_0" | stalls.py:@nests | from inside that pool
      forgotten_task_done | cycle | Thread "worker" | call task_done() once for every get()
      both_go_second | cycle | Thread "other" | waits for the other to go first
      silent_producer | idles | likely: that could come from Thread "producer" | a client on 127.0.0.1:
      unread_output | cycle | (stalls.py:@waits_for_head) <- fix this | of head | room in a full pipe | communicate()
      both_read | cycle | data from a local socket | the other end is with
      unclosed_pipe | own-pipe | close this process's copy
      locked_file | cycle | (stalls.py:@runs_flock) <- fix this | the lock on / | release the lock
      shared_lock | cycle | that processes share (stalls.py:@shares)
      killed_worker | dead-child | killed by SIGKILL | a result from a pool
      unreaped_crash | dead-child | got SIGABRT (stalls.py:@aborts)
      odd_worker | polls | stalls.py:@polls | ; 4 threads alike
      chatty_heartbeat | polls | /python/never-made, which does not exist
      no_descriptors | retries | tries socket again and again, and gets EMFILE | RLIMIT_NOFILE (ulimit -n) is 3
      stopped_child | stopped | SIGCONT
      lonely_queue | no-provider | Ruled out a cycle | ; 30 threads alike
      """;

  @TempDir Path scratch;

  static Stream<String> stalls() {
    return STALLS.lines().map(row -> row.split(" ", 2)[0]);
  }

  @ParameterizedTest
  @MethodSource("stalls")
  void aStallEndsAtItsCause(String name) throws Exception {
    String row =
        STALLS.lines().filter(each -> each.startsWith(name + " ")).findFirst().orElseThrow();
    String[] cells = Python.withLines(row).split(" \\| ", -1);

    Product.Result result =
        finish(start(name, "run", "--stall-after", "1", "--json", scratch + "/json"));

    assertEquals(124, result.status(), result.toString());
    assertEquals(
        List.of(cells[1]),
        Product.json(scratch.resolve("json"))
            .get("findings")
            .valueStream()
            .map(each -> each.at("/cause/kind").asText())
            .toList(),
        result.toString());
    assertContains(
        result.err().replaceAll("\\s+", " "), Arrays.copyOfRange(cells, 2, cells.length));
    assertTrue(result.err().lines().count() < 60, result.toString());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "computes_in_a_thread",
        "child_computes",
        "writes_slowly",
        "receives_slowly",
        "is_fed_slowly",
        "sends_between_naps"
      })
  void slowWorkIsProgress(String name) throws Exception {
    assertEquals(
        new Product.Result(0, "", ""), finish(start(name, "run", "--stall-after", "1500ms")));
  }

  @Test
  void aStallThatIsKeptIsToldOnceAndTheCommandGoesOnUnharmed() throws Exception {
    Product.Result result =
        finish(start("naps_and_polls", "run", "--timeout", "1", "--on-stall", "keep"));

    assertEquals(0, result.status(), result.toString());
    assertEquals(2, result.err().split("STALL", -1).length, result.toString());
    assertContains(result.err(), "left running");
  }

  @Tag("long-runs")
  @Test
  void aStuckImportIsExplainedUnaskedAndAnIdleServerIsNot() throws Exception {
    try (Product.Running server = start("idle_server", "run");
        Product.Running stuck = start("stuck_import", "run", "--json", scratch + "/json")) {
      Product.await("the import is explained", () -> stuck.err().contains("Evidence"));
      Thread.sleep(4000);
      stuck.process().destroy();
      Product.Result result = stuck.finish();

      assertEquals(143, result.status(), result.toString());
      assertContains(
          result.err(),
          "initwatch: NOTE",
          Python.withLines("imports stuck_module (stalls.py:@imports_stuck)"));
      assertEquals(2, result.err().split("NOTE", -1).length, result.toString());
      assertEquals("clean", Product.json(scratch.resolve("json")).get("verdict").asText());
      assertEquals("", server.err());
    }
  }

  @Test
  void attachSaysWhereAProcessStandsAndLeavesItAsItWas() throws Exception {
    try (Product.Running hung =
        Product.start(
            Python.folder(),
            Map.of(),
            Product.join(AttachIT.INSPECTABLE, List.of(PYTHON, "stalls.py", "poll_for_file")))) {
      Product.Result result =
          Product.initwatch(
              scratch, "attach", "--log", "log", String.valueOf(hung.process().pid()));

      assertEquals(0, result.status(), result.toString());
      assertContains(result.out(), "it may still be hung", Python.withLines("stalls.py:@polls"));
      assertEquals(result.out(), Product.initwatch(scratch, "analyze", "log").out());
      assertContains(
          Files.readString(Path.of("/proc/" + hung.process().pid() + "/status")),
          "TracerPid:\t0\n");
    }
  }

  @Test
  void aLockOfAProcessThatIsNotWatchedNamesThatProcess() throws Exception {
    Path lock = Files.createFile(scratch.resolve("lock"));
    try (Product.Running holder =
        Product.start(
            scratch, Map.of(), List.of("sh", "-c", "exec 3<lock; flock 3; echo; exec sleep 100"))) {
      Product.await("the lock is taken", () -> !holder.out().isEmpty());

      Product.Result result =
          Product.shell(scratch, "TMPDIR=. $IW run --stall-after 1 -- flock lock true");

      assertContains(
          result.err().replaceAll("\\s+", " "),
          "the lock on " + lock.toRealPath(),
          "up to sleep (pid " + holder.process().pid() + ")");
    }
  }

  @Test
  void aThreadThatKeepsTheJvmAliveIsNamed() throws Exception {
    Files.writeString(
        scratch.resolve("Job.java"),
        """
        class Job {
          public static void main(String[] arguments) {
            new java.util.Timer("ticker", true);
            java.util.concurrent.Executors.newFixedThreadPool(1).execute(() -> {});
          }
        }
        """);

    Product.Result result =
        Product.shell(scratch, "TMPDIR=. $IW run --stall-after 2 -- java Job.java");

    assertContains(
        result.err(), "thread \"pool-1-thread-1\" is no daemon", "shut its executor down");
  }

  private Product.Running start(String name, String... arguments) throws Exception {
    List<String> launcher = Product.join(List.of(Product.LAUNCHER), List.of(arguments));
    return Product.start(
        Python.folder(),
        Map.of("TMPDIR", scratch.toString()),
        Product.join(launcher, List.of("--", PYTHON, "stalls.py", name)));
  }

  private static Product.Result finish(Product.Running running) throws Exception {
    try (running) {
      return running.finish();
    }
  }
}
