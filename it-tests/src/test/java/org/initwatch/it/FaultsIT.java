package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.initwatch.it.Steps.assertDeadlock;
import static org.initwatch.it.Steps.assertUnharmed;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever befalls initwatch, the program finishes, and what was lost is said. */
class FaultsIT {
  private static final String INCOMPLETE = "not everything could be seen";

  @TempDir Path scratch;
  private Steps steps;

  @BeforeEach
  void prepare() {
    steps = new Steps(scratch);
  }

  /** The folder disk is a file system of its own, in a namespace that ends with the script. */
  private Product.Result onDisk(String options, String script) throws Exception {
    Files.writeString(
        scratch.resolve("script"),
        "mount -t tmpfs -o " + options + " none disk || exit\n" + script);
    Product.Result result =
        steps.shell("mkdir disk && exec unshare --map-root-user --mount bash script");
    if (result.err().matches("(?s)(unshare|mount): .*")) {
      String reason = "SKIPPED: a full or read-only disk needs user namespaces. " + result.err();
      System.err.print(reason);
      Assumptions.abort(reason);
    }
    return result;
  }

  @Test
  void aDiskThatIsFullFromTheStartLeavesTheCommandUnwatchedAndSaysSo() throws Exception {
    assertUnharmed(
        onDisk("size=64k", "TMPDIR=$PWD/disk $IW run -- $STEPS loads=10"),
        "No space left on device",
        "unwatched");
  }

  @Test
  void aDiskThatFillsUpCostsRecordsAndTheLogButNotTheProgram() throws Exception {
    assertUnharmed(
        onDisk("size=1m", "$IW run --log disk -- $STEPS loads=3000"),
        INCOMPLETE,
        "records were lost",
        "cannot write the log");
  }

  @Test
  void aDeadlockIsStillFoundOnAFullDisk() throws Exception {
    assertDeadlock(
        onDisk(
            "size=1m",
            "TMPDIR=$PWD/disk $IW run -- $STEPS 'shell=cat /dev/zero >disk/all 2>&-' loads=3000 deadlock"));
  }

  @Test
  void aReadOnlyLogFolderIsNamedAndTheRunIsWatchedFromATemporaryOne() throws Exception {
    Product.Result result =
        onDisk("ro", "$IW record --log disk -- $STEPS; $IW run --log disk -- $STEPS deadlock");
    assertEquals("done\n", result.out());
    assertContains(result.err(), "Read-only file system", "unwatched", "the log is kept in");
    assertDeadlock(result);
  }

  @Test
  void aLogFolderThatIsRemovedDuringTheRunIsReported() throws Exception {
    try (Product.Running running = steps.startWatched("", "wait 'shell=rm -r log' loads=2000")) {
      assertUnharmed(Steps.finish(running), INCOMPLETE, "removed during the run");
    }
  }

  @ParameterizedTest(name = "{0} KiB")
  @CsvSource({"0, File too large", "400, records were lost", "1000, cannot write the log"})
  void aSmallFileSizeLimitRaisesNoSignal(int limit, String warning) throws Exception {
    assertUnharmed(
        steps.shell(
            "set -o pipefail; { (ulimit -f "
                + limit
                + "; exec $IW run --log log -- $STEPS loads=2000) 2>&1 >&3 | cat >&2; } 3>&1 | cat"),
        warning);
  }

  @Test
  void aWarningThatCannotBeWrittenDoesNotStopTheCommand() throws Exception {
    assertUnharmed(
        steps.shell("set -o pipefail; (ulimit -f 0; exec $IW run -- $STEPS 2>errors) | cat"));
  }

  @Test
  void aWatcherThatCannotStartLeavesRecordsToAnalyseAndNoOtherFile() throws Exception {
    assertUnharmed(
        steps.shell("ulimit -v 400000; $IW run --log log -- $STEPS loads=5"),
        "no verdict",
        "initwatch analyze");
    assertEquals("log\ntmp\n", steps.shell("ls -A").out());
    assertContains(steps.shell("$IW analyze log").out(), INCOMPLETE, "did not finish");
  }

  @Test
  void theTimeLimitHoldsWithoutAWatcherAndTheRecordsNameTheDeadlock() throws Exception {
    try (Product.Running running =
        steps.start(
            "ulimit -v 400000; exec $IW run --timeout 4 --log log -- sh -c '$STEPS deadlock; :'")) {
      ProcessHandle shell =
          Steps.child(running, Path.of("/bin/sh").toRealPath().getFileName().toString());
      Product.await("the shell has a child", () -> shell.children().findAny().isPresent());
      ProcessHandle program = shell.children().findAny().orElseThrow();
      assertEquals(124, Steps.finish(running).status());
      assertFalse(program.isAlive());
    }
    assertDeadlock(steps.shell("$IW analyze log"));
  }

  @Tag("long-runs")
  @ParameterizedTest
  @CsvSource({"STOP, stalled", "KILL, was killed"})
  void aWatcherThatStopsOrDiesLeavesTheCommandAndItsRecordsWhole(String signal, String fate)
      throws Exception {
    try (Product.Running running =
        steps.startWatched("", "loads=3 wait loads=2000 open=libother.so")) {
      steps.shell("kill -" + signal + " " + Steps.child(running, "java").pid());
      assertUnharmed(Steps.finish(running), "the watcher " + fate, "no verdict");
    }
    assertContains(steps.shell("$IW analyze log").out(), INCOMPLETE);
    assertEquals("2004\n", steps.shell("$IW timeline log | grep -c 'dlopen('").out());
  }

  /** The moments are spread over the run; the outcome must be the same at each. */
  @Tag("long-runs")
  @ParameterizedTest(name = "{0} after {1} ms")
  @CsvSource({"java, 0", "java, 700", "java, 1900", "steps, 0", "steps, 300"})
  void aKillAtAnyMomentLeavesALogUpToThatMoment(String victim, int delay) throws Exception {
    try (Product.Running running =
        steps.start(
            "exec $IW run --log log -- $STEPS open=libm.so.6 wait racing-loads=100000000")) {
      ProcessHandle program = Steps.child(running, "steps");
      ProcessHandle first = Steps.child(running, victim);
      Product.await("the program waits", () -> running.out().contains("waiting"));
      running.process().getOutputStream().close();
      Thread.sleep(delay);
      first.destroyForcibly();
      program.destroyForcibly();
      assertEquals(128 + 9, running.finish().status());
    }
    Product.Result analysis = steps.shell("$IW analyze --trace trace log");
    assertEquals(0, analysis.status(), analysis.toString());
    assertEquals("", analysis.err());
    assertTrue(
        victim.equals("steps") || analysis.out().contains("did not finish"), analysis.toString());
    assertTrue(Files.readString(scratch.resolve("trace")).contains("libm.so.6"));
  }

  @Test
  void aTracerThatDiesWhileItStepsAThreadDoesNotTakeTheProgramAlong() throws Exception {
    assertContains(steps.shell("$STEPS abandon-step").out(), "ended by a trap");
    assertContains(steps.shell("$IW record --log log -- $STEPS abandon-step").out(), "its alarm");
  }

  @Test
  void theWatcherGoesOnWhenTheLauncherIsKilled() throws Exception {
    try (Product.Running running = steps.start("exec $IW run --log log -- $STEPS wait deadlock")) {
      ProcessHandle program = Steps.child(running, "steps");
      // The command starts first, so a kill before this could leave no watcher to go on.
      ProcessHandle watcher = Steps.child(running, "java");
      try {
        running.process().toHandle().destroyForcibly();
        assertEquals(128 + 9, running.process().waitFor());
        running.process().getOutputStream().close();
        Product.await("the watcher reports", () -> running.err().contains("DEADLOCK lock-cycle"));
      } finally {
        program.destroyForcibly();
        watcher.destroyForcibly();
      }
    }
  }

  @Tag("long-runs")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "scribble=0,256,-1",
        "scribble=0,8192,0",
        "scribble=16,8,127",
        "scribble=256,60000,-1",
        "truncate=0"
      })
  void aProgramThatRuinsItsJournalRunsOnAndItsDeadlockIsFound(String harm) throws Exception {
    try (Product.Running running =
        steps.startWatched("--timeout 10m", "wait " + harm + " loads=2000 deadlock")) {
      assertDeadlock(Steps.finish(running));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"scribble=0,256,255", "scribble=0,8192,0", "truncate=0"})
  void aHealthyProgramThatRuinsItsJournalAtOnceIsNeitherKilledNorCalledClean(String harm)
      throws Exception {
    assertUnharmed(
        steps.shell("$IW run --timeout 10m -- $STEPS " + harm + " loads=500 'shell=sleep 2'"),
        INCOMPLETE,
        "damaged");
  }

  @Test
  void oddBytesInPathsAndThreadNamesComeOutAsText() throws Exception {
    Product.Result result =
        steps.shell(
            """
            odd=$'a\\xff\\n\\r\\e[2J'
            mkdir "$odd" && cp $STEPS "$odd/$odd" && cp ${STEPS%/*}/libplugin.so "$odd/lib$odd.so"
            $IW run --log log --json json -- "./$odd/$odd" "open=./$odd/lib$odd.so" "name=$odd" deadlock
            echo status $?; $IW timeline log; $IW libs log; cat json
            """);
    assertContains(result.out(), "status 66", "liba\\xff\\x0a\\x0d\\x1b[2J.so");
    assertContains(result.err(), "DEADLOCK lock-cycle in a\\xff\\x0a\\x0d\\x1b[2J");
    assertFalse(
        Pattern.compile("[\\p{Cc}\\ufffd&&[^\\n]]").matcher(result.out() + result.err()).find(),
        result.toString());
    assertEquals("deadlock", Product.json(scratch.resolve("json")).get("verdict").asText());
  }

  @ParameterizedTest
  @CsvSource({
    ": >$journal, empty or cut short",
    "printf '\\002' | dd of=$journal bs=1 seek=8 conv=notrunc status=none, Use a newer initwatch"
  })
  void anUnreadableLogGetsOneLineAndStatus125(String harm, String message) throws Exception {
    Product.Result result =
        steps.shell(
            "$IW record --log log -- true; journal=$(echo log/*/journal); "
                + harm
                + "; $IW analyze log");
    assertEquals(125, result.status(), result.toString());
    assertEquals(1, result.err().lines().count(), result.toString());
    assertContains(result.err(), message);
  }
}
