package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What orders two threads, and what a hazard tells its reader. */
class HazardsIT {
  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a_semaphore_between_the_orders",
        "a_third_thread_passes_the_signal_on",
        "a_condition_between_the_orders",
        "a_condition_that_is_true_before_its_waiter_comes",
        "a_lock_that_was_made_under_the_other",
        "not_repeated_after_another_thread_renews_a_lock",
        "a_signal_found_under_a_lock_that_was_repeated",
        "a_signal_between_orders_after_a_crowd"
      })
  void nativeOrdersThatCannotMeetAreQuiet(String scenario) throws Exception {
    Scenarios.run(scratch, "main", scenario).assertClean();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a_semaphore_before_both_orders",
        "a_semaphore_that_serves_as_a_lock",
        "a_condition_before_both_orders",
        "a_lock_that_was_published_before_it_was_taken"
      })
  void aNativeSignalThatIsNotBetweenTheOrdersExcusesNothing(String scenario) throws Exception {
    assertContains(
        Scenarios.run(scratch, "main", scenario).finding().toString(), "lock-order", "mutex north");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "repeated_under_another_lock",
        "repeated_under_a_tried_lock",
        "repeated_after_a_release_out_of_turn",
        "repeated_after_another_thread_renews_a_lock",
        "repeated_after_a_signal",
        "repeated_after_a_thread_starts"
      })
  void anOrderThatWasRepeatedIsRecordedAgainWhenItIsNew(String scenario) throws Exception {
    assertContains(
        Scenarios.run(scratch, "main", scenario).finding().toString(), "lock-order", "mutex north");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"an_order_after_a_crowd_of_new_ones", "an_order_after_a_crowd_that_repeats"})
  void busyCodeLeavesRoomForLaterOrdersAndWhatWasLeftOutIsSaid(String scenario) throws Exception {
    Scenarios.Outcome outcome = Scenarios.run(scratch, "main", scenario);

    assertContains(outcome.finding().toString(), "lock-order", "mutex north");
    assertContains(outcome.report().get("gaps").toString(), "too many different locks");
  }

  @Test
  void aLockThatARepeatedOrderHadCrowdedOutStillCountsForAJoin() throws Exception {
    assertContains(
        Scenarios.run(scratch, "main", "joined_under_a_lock_that_was_repeated")
            .finding()
            .toString(),
        "join-under-lock");
  }

  @Test
  void aRepeatedNativeLockIsSeenAgainUnderAMonitor() throws Exception {
    JavaPrograms.Watched run =
        JavaPrograms.watch(scratch, JavaPrograms.command("Gates.aMonitorInPlaceOfAMutex"));

    run.assertVerdict("hazard");
    assertContains(run.finding().toString(), "lock-order", "mutex gates", "monitor");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "eachKindBetweenTheOrders",
        "tasksThatAreAwaitedInTurn",
        "aLockThatWasMadeUnderTheOther"
      })
  void javaOrdersThatCannotMeetAreQuiet(String scenario) throws Exception {
    JavaPrograms.watch(scratch, JavaPrograms.command("Signalled." + scenario))
        .assertVerdict("clean");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "eachKindBeforeBothOrders, Account.pay (Account.java:",
    "tasksThatRunSideBySide, pool-1-thread-2",
    "aLockThatWasMadeBeforeTheOtherWasTaken, the monitor of Account #2",
    "aClassThatIsReadLate, Fix       Cycles$Reader",
    "aClassThatIsNamedLate, Fix       Cycles$Registry",
  })
  void javaOrdersThatCanMeetAreHazards(String scenario, String text) throws Exception {
    JavaPrograms.Watched run =
        JavaPrograms.watch(scratch, JavaPrograms.command("Signalled." + scenario));

    run.assertVerdict("hazard");
    assertContains(run.result().err(), text);
  }

  @Test
  void eachSideHasItsCallersAndALockOnTheHeapItsMaker() throws Exception {
    Scenarios.Outcome outcome = Scenarios.run(scratch, "main", "timed_mutexes_on_the_heap");

    assertContains(outcome.finding().get("threads").toString(), "run_late", "nest");
    assertContains(
        outcome.finding().get("summary").asText(), "mutex #1 made in open_account at forcible.c:");
  }

  @Test
  void aConstructorThatLocksIsTheOneToChange() throws Exception {
    String fix =
        Scenarios.run(scratch, "main", "timed_constructor_then_dlsym")
            .finding()
            .get("fix")
            .asText();

    assertTrue(fix.startsWith("libplugin.so: take no lock in a constructor"), fix);
  }

  @ParameterizedTest
  @ValueSource(strings = {"./bank-O0", "./bank-O2"})
  void aLockGuardIsToldAtItsUsersLine(String program) throws Exception {
    JsonNode steps = watch(Scenarios.folder(), program).at("/findings/0/steps");

    assertContains(
        steps.toString(), "audit would wait for mutex #", "report_to would wait for mutex #");
    assertEquals(
        Set.of("bank.cpp"),
        steps.findValuesAsText("file").stream()
            .map(file -> Path.of(file).getFileName().toString())
            .collect(Collectors.toSet()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"./bank-O0", "./bank-O2"})
  void onePieceOfCodeOnReusedAddressesIsQuiet(String program) throws Exception {
    assertEquals("clean", watch(Scenarios.folder(), program, "reuse").get("verdict").asText());
  }

  @Test
  void twoFaultsOfScriptsHaveTheirOwnLinesAndFingerprintsAndNoInterpreterInThem() throws Exception {
    JsonNode one = inPython("one_walk_calls_back").at("/findings/0");
    JsonNode other = inPython("another_walk_calls_back").at("/findings/0");

    assertContains(one.get("threads").toString(), "list_thread_pools", "walk_with_the_gil");
    assertContains(other.get("threads").toString(), "list_plugins");
    assertNotEquals(one.get("fingerprint"), other.get("fingerprint"));
    assertFalse(one.get("participants").toString().contains("python"), one.toString());
  }

  @Test
  void aStaticThatGivesUpTheGilIsAHazardAndOneThatKeepsItIsNot() throws Exception {
    assertContains(
        inPython("static_gives_up_the_gil").get("findings").toString(),
        "static-gives-up-gil",
        "count_devices");
    assertEquals("clean", inPython("static_keeps_the_gil").get("verdict").asText());
  }

  private JsonNode inPython(String scenario) throws Exception {
    return watch(Python.folder(), Python.SYSTEM.executable(), "lucky.py", scenario);
  }

  private JsonNode watch(Path folder, String... command) throws Exception {
    Path json = scratch.resolve("report.json");
    Product.execute(
        folder,
        Map.of("TMPDIR", scratch.toString()),
        Product.join(List.of(LAUNCHER, "run", "--json=" + json, "--"), List.of(command)));
    return Product.json(json);
  }
}
