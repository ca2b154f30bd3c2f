package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of wait, once where it can never end and once where it only looks so. */
class WaitsIT {
  @TempDir Path scratch;

  @ParameterizedTest(name = "{1} in {0} is {2}")
  @CsvSource({
    "main, two_spin_locks, lock-cycle, observed, spin lock",
    "main, reader_against_writer, lock-cycle, observed, read lock catalog",
    "main, handler_takes_interrupted_lock, self-deadlock, observed, mutex table_lock",
    "main, lock_twice, self-deadlock, observed, holds itself",
    "main, owner_has_ended, no-releaser, inferred, whose owner has ended",
    "main, fork_while_locked, fork-inherited, observed, mutex table_lock",
    "constructor, join_thread_that_loads_inside_glibc, loader-lock-cycle, observed, iconv_open",
    "main, destructor_joins_in_dlclose, loader-lock-cycle, observed, dlclose(libplugin.so)",
    "main, hook_calls_its_runtime, startup-hook-reentry, observed, once flag started",
    "main, rocprofiler_tool_calls_its_runtime, startup-hook-reentry, observed, rocprofiler_configure",
    "main, cuda_tool_joins_a_caller_of_its_runtime, init-cycle, observed, CUDA_INJECTION64_PATH",
    "main, reentry_under_a_home_made_lock, init-reentry, inferred, libplugin.so constructor",
    "constructor, wait_for_nobody, no-releaser, inferred, semaphore never",
    "exit, wait_for_nobody, no-releaser, inferred, exit()",
    "main, handler_spins_on_interrupted_lock, self-deadlock, inferred, <signal handler called>",
    "exit, spin_for_nobody, no-releaser, inferred, spins on a flag",
    "exit, yield_for_nobody, no-releaser, inferred, spins on a flag",
    "exit, yield_by_syscall_for_nobody, no-releaser, inferred, spins on a flag",
    "exit, yield_past_the_shim_for_nobody, no-releaser, inferred, runtime_yield_for_ever",
    "exit, spin_with_all_signals_blocked, no-releaser, inferred, spins on a flag",
    "main, c11_flag_against_c11_mutex, init-cycle, observed, once flag c11_flag",
    "main, ring_of_joins, lock-cycle, observed, to end",
    "main, child_asks_the_worker, fork-inherited, inferred, condition variable answered",
    "main, child_wants_the_workers_semaphore, fork-inherited, inferred, semaphore token",
    "main, child_wants_the_workers_spin_lock, fork-inherited, inferred, spins on a flag",
    "main, cycle_after_an_alarm_did_nothing, self-deadlock, observed, mutex first",
    "main, child_wants_the_first_threads_semaphore, fork-inherited, inferred, semaphore token",
    "main, cycle_under_an_alarm_that_only_sets_itself_again, self-deadlock, observed, mutex first",
    "main, cycle_after_an_alarm_was_cancelled, self-deadlock, observed, mutex first",
    "main, cycle_after_a_timer_was_deleted, self-deadlock, observed, mutex first",
    "main, cycle_under_an_alarm_without_a_handler, self-deadlock, observed, mutex first",
    "main, cycle_in_a_child_of_the_process_with_the_alarm, self-deadlock, observed, mutex first",
    "main, cycle_under_ticks_that_change_nothing, lock-cycle, observed, mutex second",
    "main, spawn_with_empty_environment, self-deadlock, observed, holds mutex table_lock",
    "main, exec_with_another_preload, self-deadlock, observed, holds mutex table_lock",
    "main, system_after_clearenv, self-deadlock, observed, holds mutex table_lock",
    "main, orphaned_grandchild, self-deadlock, observed, holds mutex table_lock",
  })
  void aWaitThatCannotEndIsNamed(
      String phase, String name, String rule, String evidence, String text) throws Exception {
    Scenarios.Outcome outcome = Scenarios.run(scratch, phase, name, "--timeout", "60");

    assertEquals(66, outcome.result().status(), outcome.result().toString());
    assertEquals(
        rule + " " + evidence,
        outcome.finding().get("rule").asText() + " " + outcome.finding().get("evidence").asText(),
        outcome.result().toString());
    assertContains(outcome.finding().toString(), text, "libscenarios.so");
    assertFalse(ProcessHandle.of(outcome.finding().at("/processes/0/pid").asLong()).isPresent());
  }

  @ParameterizedTest(name = "{1} in {0}")
  @CsvSource({
    "constructor, another_thread_posts",
    "constructor, another_process_posts",
    "constructor, another_process_ends_a_spin",
    "main, another_process_unlocks",
    "main, a_child_spins_until_it_is_killed",
    "main, a_tight_address_space_is_enough",
    "constructor, a_pipe_delivers",
    "constructor, a_cycle_times_out",
    "constructor, a_timer_posts",
    "constructor, a_timer_ends_a_spin",
    "main, a_server_idles_until_sigterm",
    "exit, a_server_idles_until_sigterm",
    "constructor, the_process_is_stopped",
    "constructor, a_spin_watches_the_clock",
    "constructor, a_loop_counts_in_memory",
    "constructor, a_loop_counts_in_floating_point",
    "constructor, a_mutex_is_handed_over",
    "main, a_child_still_has_its_own_lock",
    "constructor, work_and_epoll_alternate",
    "constructor, openmp_regions_follow_each_other",
    "constructor, an_openmp_worker_is_slow",
    "constructor, a_fault_is_handled",
    "exit, two_threads_pass_a_turn_on_the_heap",
    "main, a_child_idles_on_renewed_semaphore",
    "main, a_child_idles_on_renewed_condition",
    "main, a_child_idles_on_static_condition",
    "main, a_child_idles_on_reassigned_condition",
    "main, a_child_idles_on_futex",
    "main, one_of_many_timers_ends_a_cycle",
    "main, a_child_idles_on_barrier",
    "main, a_child_idles_in_the_programs_own_spin",
    "main, setitimer_ends_a_cycle",
    "main, an_alarm_by_syscall_ends_a_cycle",
    "main, a_posix_timer_ends_a_cycle",
    "main, a_timer_thread_ends_a_cycle",
    "main, sigwait_ends_a_cycle",
    "main, a_count_of_ticks_ends_a_cycle",
    "main, a_later_alarm_ends_a_cycle",
    "main, an_alarm_from_before_exec_ends_a_cycle",
  })
  void aWaitThatSomethingCanEndIsLeftAlone(String phase, String name) throws Exception {
    Scenarios.run(scratch, phase, name, "--fail-on", "hazard").assertClean();
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "signal {0}")
  @ValueSource(ints = {11, 13, 15, 17, 27})
  void aSemaphoreThatAnyHandlerOfTheProgramMayPostIsLeftAlone(int signal) throws Exception {
    assertEquals(
        new Product.Result(0, "", ""),
        Product.shell(
            Scenarios.folder(),
            "SIGNAL="
                + signal
                + " $IW run --fail-on hazard ./host constructor a_handler_ends_a_wait"));
  }

  @Test
  void aLockThatWasTakenWithATimeLimitIsHeldLikeAnyOther() throws Exception {
    JsonNode report = Scenarios.run(scratch, "main", "each_form_holds_its_lock").report();

    assertContains(
        report.get("findings").findValuesAsText("summary").toString(),
        "mutex by_clock",
        "read lock timed_read",
        "write lock timed_write",
        "read lock clock_read",
        "write lock clock_write",
        "mutex c11_timed",
        "mutex c11_tried");
  }

  @Test
  void aCycleOfWaitsWithTimeLimitsIsAStallThatNamesThem() throws Exception {
    Product.Result result =
        Scenarios.run(scratch, "main", "timed_join_against_timed_lock", "--stall-after", "1")
            .result();

    assertEquals(124, result.status(), result.toString());
    assertContains(result.err(), "through a join and mutex plain", "with a time limit");
  }

  @Test
  void aCycleUnderAnAlarmIsAStallThatSaysWhyItIsNoDeadlock() throws Exception {
    Scenarios.Outcome outcome =
        Scenarios.run(scratch, "main", "cycle_under_a_distant_alarm", "--timeout", "3");

    assertEquals(124, outcome.result().status(), outcome.result().toString());
    assertContains(outcome.result().err(), "but for an alarm", "waits for mutex first");
  }

  @Test
  void aRecordOfACycleThatAnAlarmEndedIsClean() throws Exception {
    assertEquals(
        new Product.Result(0, "initwatch: clean\n", ""),
        Product.shell(
            Scenarios.folder(),
            "$IW record --log %1$s ./host main setitimer_ends_a_cycle && $IW analyze %1$s"
                .formatted(scratch)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"seccomp_by_prctl", "seccomp_by_syscall"})
  void aProgramUnderAStrictSeccompFilterRunsUnharmedAndTheReportSaysSo(String name)
      throws Exception {
    Scenarios.Outcome outcome = Scenarios.run(scratch, "main", name);

    assertEquals(0, outcome.result().status(), outcome.result().toString());
    assertContains(outcome.result().err(), "installed a seccomp filter");
  }

  @Test
  void aCycleIsFoundAmongRunningThreadsAndItsBystanderIsListedApart() throws Exception {
    JsonNode finding = Scenarios.run(scratch, "main", "ring_of_five_beside_busy_threads").finding();

    assertEquals(5, finding.get("threads").size());
    assertEquals(List.of("bystander"), finding.get("bystanders").findValuesAsText("name"));
  }

  @ParameterizedTest(name = "{0} is {1}")
  @CsvSource({
    "opposite_orders, lock-order, mutex second_lock",
    "three_orders_in_a_ring, lock-order, mutex third_lock",
    "reader_and_writer_in_opposite_orders, lock-order, write lock shelves",
    "constructor_waits_for_a_user_of_dlsym, join-under-lock, libplugin.so constructor",
    "constructor_against_a_load_inside_glibc, lock-order, libplugin.so constructor",
    "once_against_mutex, lock-order, once flag prepared",
    "constructor_against_dlsym, lock-order, libplugin.so constructor",
    "opposite_orders_where_a_lock_was_once_handed_over, lock-order, mutex second_lock",
    "join_under_a_lock_that_the_thread_used_again, join-under-lock, mutex first_lock",
    "join_under_a_lock_that_the_thread_used, join-under-lock, mutex first_lock",
  })
  void aRunThatPassedByLuckIsAHazard(String name, String rule, String text) throws Exception {
    Scenarios.Outcome outcome = Scenarios.run(scratch, "main", name);

    assertEquals(0, outcome.result().status());
    assertEquals(rule, outcome.finding().get("rule").asText());
    assertEquals("predicted", outcome.finding().get("evidence").asText());
    assertContains(outcome.finding().toString(), text, "orders.c");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "opposite_orders_on_one_thread",
        "opposite_orders_with_a_join_between",
        "opposite_orders_of_renewed_locks",
        "opposite_orders_of_a_lock_that_is_handed_over_again",
        "readers_in_opposite_orders",
        "forms_that_give_up_close_no_cycle",
        "each_form_of_join_orders_threads",
        "constructor_waits_for_the_thread_that_made_it",
        "once_passed_before_the_mutex",
        "join_after_the_thread_said_it_was_past_the_lock"
      })
  void ordersThatCannotMeetAreNoHazard(String name) throws Exception {
    Scenarios.run(scratch, "main", name, "--fail-on", "hazard").assertClean();
  }
}
