package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.assertContains;
import static org.initwatch.it.Product.shell;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the reports say, and the ways to get one. */
class DiagnosisIT {
  @TempDir Path scratch;

  @Test
  void theFoundingLivelockIsToldWithBothConstructorsAndReadsTheSameWithoutItsLibraries()
      throws Exception {
    Path built = Case.named("ompt-openblas-livelock/hang").folder();
    Product.Result live =
        shell(
            scratch,
            "cp -rL "
                + built
                + " app && rm app/lib/libgomp.so.1 && ln -s libomp.so.5 app/lib/libgomp.so.1 && cd app && LD_LIBRARY_PATH=$PWD/lib $IW run --log ../log -- ./main");
    Product.Result elsewhere = shell(scratch, "rm -r app && mv log copy && $IW analyze copy");

    assertContains(
        live.err(),
        "liblapack.so.3 constructor",
        "libopenblas.so.0 constructor",
        "starts up, holds its init lock",
        "profiler_sdk.c:",
        "OMP_TOOL=disabled");
    assertTrue(
        live.err()
            .lines()
            .anyMatch(
                line ->
                    line.contains("dlopen(\"libframework.so\")")
                        && line.contains("break the cycle here")),
        live.err());
    assertEquals(live.err().substring(live.err().indexOf("initwatch:")), elsewhere.out());
  }

  @Test
  void stacksAreDemangledAndTheTriggerIsNamed() throws Exception {
    Product.Result result =
        Case.named("exit-from-constructor/hang")
            .execute(LAUNCHER, "run", "--log", scratch.toString(), "--");

    assertContains(
        result.err(),
        "profiler::finalize()",
        "profiler.cpp:",
        "libtopology.so was not found",
        "called exit()");
  }

  @Test
  void aRecordedRunHasATimelineOfLoadsConstructorsAndToolStartUp() throws Exception {
    Case.named("ompt-openblas-livelock/one-openblas")
        .execute(LAUNCHER, "record", "--log", scratch.toString(), "--");

    List<String> lines = Product.initwatch(scratch, "timeline", ".").out().lines().toList();

    int column = -1;
    for (String nested :
        List.of(
            "dlopen(\"libbinding.so\") RTLD_NOW from main",
            "libopenblas.so.0 constructor",
            "libprofiler-sdk.so ompt_start_tool",
            "dlopen(\"libframework.so\") RTLD_LAZY|RTLD_NOLOAD")) {
      int deeper = lines.stream().mapToInt(line -> line.indexOf(nested)).max().orElseThrow();
      assertTrue(deeper > column, nested + " is not nested in:\n" + String.join("\n", lines));
      column = deeper;
    }
    assertContains(String.join("\n", lines), "libprofiler-sdk.so OMPT initialize");
    assertEquals(1, lines.stream().filter(line -> line.contains("ompt_start_tool")).count());
  }

  @Test
  void aLoadByBareNameHasItsOutcomeInTheTimeline() throws Exception {
    Case.named("transparent-runpath/fixed")
        .execute(LAUNCHER, "record", "--log", scratch.toString(), "--");

    List<String> loads =
        Product.initwatch(scratch, "timeline", ".")
            .out()
            .lines()
            .filter(line -> line.contains("dlopen"))
            .toList();

    assertEquals(
        List.of(true, true, false, false, false, false),
        loads.stream().map(line -> line.contains("failed")).toList(),
        loads.toString());
  }

  @Test
  void atTheTimeLimitTheOpenConstructorAndEachThreadAreReported() throws Exception {
    Scenarios.Outcome outcome =
        Scenarios.run(scratch, "constructor", "sleep_for_ever", "--timeout", "2s");

    assertEquals(124, outcome.result().status());
    assertEquals("stall", outcome.report().get("verdict").asText());
    assertContains(
        outcome.result().err(),
        "Still open: dlopen(\"libscenarios.so\") > libscenarios.so constructor",
        "sleeps in clock_nanosleep",
        "sleep_for_ever");
  }

  @Test
  void aKeptProcessIsReportedAndStaysUntilItIsKilled() throws Exception {
    try (Product.Running running =
        Product.start(
            Scenarios.folder(),
            Map.of(),
            List.of(
                LAUNCHER,
                "run",
                "--on-deadlock",
                "keep",
                "--log",
                scratch.toString(),
                "--json",
                scratch + "/report.json",
                "--",
                "./host",
                "main",
                "lock_twice"))) {
      Product.await("it is reported", () -> running.err().contains("left as it is"));
      long pid =
          Product.json(scratch.resolve("report.json")).at("/findings/0/processes/0/pid").asLong();
      assertTrue(ProcessHandle.of(pid).orElseThrow().destroyForcibly());

      Product.Result result = running.finish();
      assertEquals(66, result.status());
      assertEquals(1, result.err().lines().filter(line -> line.contains("DEADLOCK")).count());
    }
  }

  @Test
  void aCrashIsAFindingInAConstructorAndTheProgramsOwnAffairElsewhere() throws Exception {
    Scenarios.Outcome inConstructor =
        Scenarios.run(scratch, "constructor", "crash", "--fail-on", "never");
    assertEquals(128 + 11, inConstructor.result().status());
    assertContains(
        inConstructor.result().err(),
        "SIGSEGV during libscenarios.so constructor.",
        "crash in libscenarios.so (hanging.c:");

    Scenarios.Outcome inMain = Scenarios.run(scratch, "main", "crash");
    assertEquals(new Product.Result(128 + 11, "", ""), inMain.result());

    Scenarios.Outcome beside = Scenarios.run(scratch, "constructor", "crash_on_c11_thread");
    assertEquals(new Product.Result(128 + 11, "", ""), beside.result());
  }

  @Test
  void aLibraryCalledBeforeItsConstructorIsNamed() throws Exception {
    assertContains(
        Case.named("ompt-early-tool-crash/crash")
            .execute(LAUNCHER, "run", "--log", scratch.toString(), "--")
            .err(),
        "libprofiler-sdk.so was called before its own constructor had run");
  }

  @Test
  void aMissingLibraryIsNamedWithTheOneThatNeedsIt() throws Exception {
    Product.Result result =
        shell(
            scratch,
            """
        echo 'int main(void) { return 0; }' > main.c
        link='gcc -L. -Wl,--no-as-needed,-rpath,$ORIGIN'
        $link -shared -xc /dev/null -o libgone.so && $link -shared -xc /dev/null -lgone -o libneedy.so
        $link main.c -lneedy -o app && rm libgone.so && $IW run --log log -- ./app
        """);

    assertEquals(127, result.status(), result.toString());
    assertContains(result.err(), "libgone.so was not found. It is needed by", "/libneedy.so");
  }

  @Test
  void aRecordedProcessThatWasKilledInALockCycleIsDiagnosedFromItsRecords() throws Exception {
    try (Product.Running hung =
        Product.start(
            Scenarios.folder(),
            Map.of(),
            List.of(
                LAUNCHER,
                "record",
                "--log",
                scratch.toString(),
                "--",
                "./host",
                "main",
                "reader_against_writer"))) {
      Product.await(
          "the cycle is recorded", () -> Product.initwatch(scratch, "analyze", ".").status() == 66);
      assertTrue(hung.process().isAlive());
    }

    assertContains(
        Product.initwatch(scratch, "analyze", ".").out(),
        "DEADLOCK lock-cycle",
        "mutex table_lock");
  }

  @Test
  void anOrdinaryUserGetsTheSameDiagnosis() throws Exception {
    Product.Result result = asOrdinaryUser("constructor spin_for_nobody");

    assertEquals(66, result.status(), result.toString());
    assertContains(result.err(), "spins on a flag", "hanging.c:");
  }

  @Test
  void whereProcIsDeniedTheRecordsGiveTheCycleAndTheReportSaysWhatWasNotSeen() throws Exception {
    Product.Result result = asOrdinaryUser("main ring_that_may_not_be_inspected");

    assertEquals(66, result.status(), result.toString());
    assertContains(result.err(), "5 threads wait for each other", "not seen:", "SYS_PTRACE");
  }

  @Test
  void wherePtraceIsRefusedSleepingThreadsAreStillDiagnosed() throws Exception {
    Product.Result result =
        Product.initwatch(
            Scenarios.folder(),
            "run",
            "--log",
            scratch.toString(),
            "--",
            "strace",
            "-fqo",
            "/dev/null",
            "./host",
            "constructor",
            "wait_for_nobody");

    assertEquals(66, result.status(), result.toString());
    assertContains(result.err(), "semaphore never", "ptrace was refused");
  }

  private Product.Result asOrdinaryUser(String scenario) throws Exception {
    return shell(
        scratch,
        "cp -r "
            + Product.HOME
            + " home && cp -r "
            + Scenarios.folder()
            + " app && chmod -R a+rwX . && cd app && $([ $UID = 0 ] && echo setpriv --reuid=65534 --regid=65534 --clear-groups) ../home/bin/initwatch run --log ../log -- ./host "
            + scenario);
  }
}
