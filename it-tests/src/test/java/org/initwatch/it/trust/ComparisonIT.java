package org.initwatch.it.trust;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.initwatch.it.Product;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The trust run catches what it is meant to, shown with programs that misbehave when watched. */
@Tag("long-runs")
class ComparisonIT {
  private static final String WATCHED = "[ -n \"${INITWATCH_JOURNAL-}\" ]";
  // Its first run fails with status 1, and later ones pass.
  private static final String FLAKY = "[ -e ../ran ] || { touch ../ran; exit 1; }";
  private static final Exceptions NONE = Exceptions.parse("");

  @TempDir Path scratch;

  @Test
  void aChangedStatusIsAFault() throws Exception {
    assertEquals(
        List.of("status: plain \"0\", watched \"3\""),
        judge("if " + WATCHED + "; then exit 3; fi").faults());
  }

  @Test
  void aFaultThatHappensOnlyOnceIsNotFlaky() throws Exception {
    Outcome outcome = judge("if " + WATCHED + " && mkdir ../once; then exit 3; fi");

    assertEquals(1, outcome.faults().size());
    assertEquals(List.of(), outcome.flaky());
  }

  @Test
  void aResultIsFlakyWhenPlainRunsDisagree() throws Exception {
    Outcome outcome = judge(FLAKY);

    assertEquals(List.of(), outcome.faults());
    assertEquals(List.of("status"), outcome.flaky());
  }

  @Test
  void aFlakyUnitMayNotFailInANewWay() throws Exception {
    assertEquals(
        List.of("status: plain \"1\", watched \"3\""),
        judge(FLAKY + "; if " + WATCHED + "; then exit 3; fi").faults());
  }

  @Test
  void aNumberThatVariesHidesNoChangedWord() throws Exception {
    Outcome outcome = judge("echo $$ same; " + WATCHED + " && echo $$ no >&2 || echo $$ yes >&2");

    assertEquals(
        List.of(
            "stderr without numbers: plain \"# yes\", watched \"# no\"",
            "stderr without numbers or order: plain \"# yes\", watched \"# no\""),
        outcome.faults());
  }

  @Test
  void aChangedNumberIsAFault() throws Exception {
    assertEquals(
        List.of("stdout: plain \"40\", watched \"39\""),
        judge(WATCHED + " && echo 39 || echo 40").faults());
  }

  @Test
  void oneChangedTestOfASuiteIsAFault() throws Exception {
    Unit suite =
        Unit.script("unit", WATCHED + " && printf skipped > b || printf passed > b")
            .withTests(
                (out, folder) -> Map.of("a", "passed", "b", Files.readString(folder.resolve("b"))));

    Outcome outcome = judge(suite, NONE);

    assertEquals(List.of("test b: plain \"passed\", watched \"skipped\""), outcome.faults());
    assertEquals(2, outcome.plain().ran());
  }

  @Test
  void aVerdictOnAProgramThatPassesPlainIsAFaultUnlessItIsExcepted() throws Exception {
    Unit unit =
        compiled(
            """
            pthread_mutex_lock(&a);
            if (getenv("INITWATCH_JOURNAL")) pthread_mutex_lock(&a);
            """);

    assertContains(judge(unit, NONE).faults().toString(), "verdict deadlock: initwatch: DEADLOCK");
    assertEquals(
        List.of(), judge(unit, Exceptions.parse("On purpose.\n  own/unit deadlock")).faults());
  }

  @Test
  void aHazardIsListedAndItsReportIsNotTheProgramsOutput() throws Exception {
    Unit unit =
        compiled(
            """
            pthread_t thread;
            pthread_create(&thread, NULL, other, NULL);
            both(&a, &b);
            fputs("no newline", stderr);
            pthread_join(thread, NULL);
            """);

    Outcome outcome = judge(unit, NONE);

    assertEquals(List.of(), outcome.faults());
    assertEquals(1, outcome.hazards().size());
  }

  @Test
  void anythingElseThatInitwatchPrintsIsAFault() throws Exception {
    assertEquals(
        List.of("printed initwatch: a remark"),
        judge("if " + WATCHED + "; then echo 'initwatch: a remark' >&2; fi").faults());
  }

  @Test
  void anExceptionCoversOnlyWhatItNamesAndIsReportedWhenNotNeeded() throws Exception {
    Exceptions exceptions =
        Exceptions.parse(
            """
            It reads
            its environment.
              own/unit stdout.*
              own/unit deadlock
              own/gone status
              other/unit status
            """);
    Outcome outcome =
        judge(Unit.script("unit", "if " + WATCHED + "; then echo seen; exit 3; fi"), exceptions);
    Summary summary = new Summary(exceptions);
    summary.add("own", List.of(outcome), true, Duration.ZERO);

    assertEquals(List.of("status: plain \"0\", watched \"3\""), outcome.faults());
    assertContains(
        summary.toString(),
        "own/unit: It reads its environment.",
        "if that lasts\n  own/unit: deadlock\n  own/gone: status\n");
    assertFalse(summary.toString().contains("other/unit"));
  }

  @Test
  void anExceptionNeedsAReason() {
    assertThrows(IllegalArgumentException.class, () -> Exceptions.parse("  own/unit status"));
  }

  private Unit compiled(String main) throws Exception {
    Files.writeString(
        scratch.resolve("unit.c"),
        """
        #include <pthread.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        pthread_mutex_t a, b;
        void both(pthread_mutex_t *first, pthread_mutex_t *second) {
          pthread_mutex_lock(first), pthread_mutex_lock(second);
          pthread_mutex_unlock(second), pthread_mutex_unlock(first);
        }
        void *other(void *unused) { usleep(200000); both(&b, &a); return unused; }
        int main(void) {
        """
            + main
            + "}");
    Commands.prepare(scratch, List.of("gcc", "-pthread", "unit.c"));
    return Unit.program("unit", scratch.resolve("a.out").toString());
  }

  private Outcome judge(String script) throws Exception {
    return judge(Unit.script("unit", script), NONE);
  }

  private Outcome judge(Unit unit, Exceptions exceptions) throws Exception {
    Path folder = Files.createTempDirectory(scratch, "run");
    Runner runner = new Runner(Product.LAUNCHER, unit, Duration.ofMinutes(1), folder);
    return Comparison.of("own/unit", runner, exceptions);
  }
}
