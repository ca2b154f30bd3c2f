package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.initwatch.it.Product.shell;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A watched program gets from the kernel and from glibc just what it would get unwatched. */
class UnharmedIT {
  private static final Pattern EXPORT =
      Pattern.compile("(?m)^(\\p{XDigit}+) [TWi] (\\w+)(?:@+(\\S+))?$");

  @TempDir Path scratch;

  @ParameterizedTest(name = "{1} in {0}")
  @CsvSource({
    "main, random_bytes_come_whole",
    "constructor, random_bytes_come_whole",
    "exit, a_socket_takes_each_write_whole",
    "main, a_forked_child_gets_random_bytes_whole",
    "constructor, work_in_registers_and_long_calls_alternate",
    "exit, yields_and_long_calls_alternate",
    "main, work_between_rare_calls_is_never_stopped",
    "exit, work_is_never_stopped",
    "exit, an_ignored_sigtrap_stays_ignored",
    "exit, a_blocked_sigtrap_stays_blocked_and_keeps_its_handler",
    "exit, a_pending_sigtrap_stays_pending",
    "main, its_own_traps_kill_it",
    "main, the_time_stamp_counter_may_be_forbidden",
    "main, a_lock_on_a_program_outlasts_its_start",
    "main, each_version_of_posix_spawn_is_itself",
    "main, glibc_is_found_by_a_hooked_function",
  })
  void aProgramSeesNoDifference(String phase, String name) throws Exception {
    Scenarios.run(scratch, phase, name, "--fail-on", "hazard").assertClean();
  }

  @Test
  void aCallThatTheLastLookCutsShortNeverReturns() throws Exception {
    Scenarios.Outcome outcome =
        Scenarios.run(scratch, "main", "random_bytes_come_whole", "--timeout", "1");

    assertEquals(124, outcome.result().status(), outcome.result().toString());
    assertContains(outcome.result().err(), "random_bytes_come_whole in libscenarios.so");
    assertFalse(outcome.result().err().contains("not so"), outcome.result().toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"run", "record --log log"})
  void theCallersRecordLockOnTheProgramLastsAsLongAsTheCommand(String mode) throws Exception {
    Product.Result result =
        shell(
            scratch,
            """
            cat >job <<'END'
            #!/bin/sh
            sleep 1
            grep -c "POSIX.*:$(stat -c %%i job) " /proc/locks
            END
            chmod +x job
            python3 -c 'import fcntl, os, sys
            file = os.open("job", os.O_RDONLY)
            os.set_inheritable(file, True)
            fcntl.lockf(file, fcntl.LOCK_SH)
            os.execv(sys.argv[1], sys.argv[1:])' $IW %s -- env -S 'python3 -c "import os; os.system(\\"./job\\")"'
            """
                .formatted(mode));

    assertEquals(new Product.Result(0, "1\n", ""), result);
  }

  @Test
  void theCallersAlarmIsTheCommands() throws Exception {
    Product.Result result =
        shell(
            Scenarios.folder(),
            "python3 -c 'import os, signal, sys; signal.alarm(4); os.execv(sys.argv[1], sys.argv[1:])' $IW run ./host main lock_twice_with_a_handler");

    assertEquals(new Product.Result(0, "", ""), result);
  }

  @Test
  void whereGlibcsVersionsOfAFunctionDifferNoHookAnswersForAll() throws Exception {
    Map<String, Map<String, String>> hooks = exportsOf(Product.HOME + "/lib/libinitwatch.so");
    Map<String, Map<String, String>> glibc = exportsOf("$(gcc -print-file-name=libc.so.6)");
    Set<String> differing = new TreeSet<>(hooks.keySet());
    differing.removeIf(name -> Set.copyOf(glibc.getOrDefault(name, Map.of()).values()).size() < 2);

    assertContains(differing.toString(), "posix_spawn", "pthread_cond_wait");
    assertEquals(
        List.of(), differing.stream().filter(name -> hooks.get(name).containsKey("")).toList());
  }

  /** For each function, its address by version; the version is empty if it has none. */
  private Map<String, Map<String, String>> exportsOf(String library) throws Exception {
    Map<String, Map<String, String>> exports = new TreeMap<>();
    EXPORT
        .matcher(shell(scratch, "nm -D --defined-only " + library).out())
        .results()
        .forEach(
            match ->
                exports
                    .computeIfAbsent(match.group(2), unused -> new TreeMap<>())
                    .put(match.group(3) == null ? "" : match.group(3), match.group(1)));
    return exports;
  }
}
