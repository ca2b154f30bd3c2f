package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With a profiler on either side of initwatch, it still profiles, and a hang is still named. */
class ProfilersIT {
  private static final String WATCH = "$IW run --timeout 100 --log log --";

  private static final String COUNT = "$SCENARIOS/host main two_threads_count";

  @TempDir Path scratch;

  /** {@code proof} is a command that succeeds if the tool did its work; it may read "output". */
  record Tool(String name, String command, String proof) {}

  record Pairing(Tool tool, boolean isOutside) {
    String prefix() {
      return isOutside ? tool.command + " " + WATCH : WATCH + " " + tool.command;
    }

    @Override
    public String toString() {
      return tool.name + (isOutside ? " outside" : " inside");
    }
  }

  static Stream<Pairing> pairings() {
    return Stream.of(
            valgrind("memcheck"),
            valgrind("helgrind"),
            valgrind("drd"),
            new Tool(
                "heaptrack",
                "heaptrack -o heap",
                "heaptrack_print heap.* | grep -q count_under_lock"),
            new Tool(
                "another initwatch",
                "$IW run --log inner --",
                "($IW libs inner; $IW libs log) | grep -q libscenarios.so"),
            new Tool(
                "a profiler that rewrites glibc's symbols",
                "env LD_PRELOAD=$SCENARIOS/libredirector.so",
                "grep -qx 'threads 1, tries 0' output"),
            new Tool(
                "a profiler that follows forks",
                "sh -c 'TRACKED_PID=$$ LD_PRELOAD=$SCENARIOS/libtracker.so exec \"$@\"' sh",
                "$IW libs log | grep -q libtracker.so"))
        .flatMap(tool -> Stream.of(new Pairing(tool, false), new Pairing(tool, true)));
  }

  private static Tool valgrind(String tool) {
    return new Tool(
        tool,
        "valgrind --tool=" + tool,
        """
        errors() { grep -o 'ERROR SUMMARY: [0-9]* errors' | head -n 1; }
        grep -q 'Command: [^ ]*/host' output &&
          [ "$(errors <output)" = "$(valgrind --tool=%s %s 2>&1 | errors)" ]
        """
            .formatted(tool, COUNT));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("pairings")
  @Tag("trust")
  void aHealthyProgramIsProfiled(Pairing pairing) throws Exception {
    assertProfiled(pairing);
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @MethodSource("pairings")
  void aHangIsNamedOnce(Pairing pairing) throws Exception {
    Product.Result result = shell(pairing.prefix() + " $SCENARIOS/host main ring_of_joins");

    assertEquals(66, result.status(), result.toString());
    assertEquals(
        1,
        result.err().lines().filter(line -> line.contains("DEADLOCK lock-cycle")).count(),
        result.toString());
    assertContains(result.err(), "join_first_thread", "hanging.c:");
  }

  @Test
  void aProfilerThatWrapsTheLockFunctionIsNotBlamed() throws Exception {
    Product.Result result =
        shell(
            "LD_PRELOAD=$SCENARIOS/libredirector.so "
                + WATCH
                + " $SCENARIOS/host main ring_of_five_beside_busy_threads");

    assertContains(result.err(), "Fix       libscenarios.so: take these locks");
  }

  @Test
  void anInnerRunThatKeepsItsHangIsNotOverruled() throws Exception {
    Product.Result result =
        shell(
            "$IW run --timeout 5 --log log -- $IW run --on-deadlock keep --log inner $SCENARIOS/host main lock_twice");

    assertContains(result.err(), "Not finished after 5.0 s");
  }

  @Tag("long-runs")
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void perfRecords(boolean isOutside) throws Exception {
    assumeTrue(shell("perf record -o probe.data true").status() == 0, "perf is not allowed here");
    Pairing perf =
        new Pairing(
            new Tool(
                "perf",
                "perf record -N -o perf.data",
                "perf script -i perf.data -F comm | grep -q host"),
            isOutside);

    assertProfiled(perf);
    assertContains(shell(perf.prefix() + " $SCENARIOS/host main lock_twice").err(), "DEADLOCK");
  }

  @Tag("long-runs")
  @ParameterizedTest
  @ValueSource(strings = {"itimer", "wall"})
  void asyncProfilerSamplesAJvmWhoseHangIsNamed(String event) throws Exception {
    Path library = scratch.resolve("libasyncProfiler.so");
    try (InputStream in = getClass().getResourceAsStream("/linux-x64/libasyncProfiler.so")) {
      Files.copy(in, library);
    }
    String agent =
        "-agentpath:" + library + "=start,interval=5ms,collapsed,file=stacks,event=" + event;

    JavaPrograms.watch(scratch, JavaPrograms.command("Healthy.monitorsThatChangeHandsFast", agent))
        .assertVerdict("clean");
    assertContains(Files.readString(scratch.resolve("stacks")), "Healthy.");
    JavaPrograms.watch(scratch, JavaPrograms.command("Hangs.locks", agent), "--timeout=100")
        .assertVerdict("deadlock");
  }

  @Tag("trust")
  @ParameterizedTest(name = "{1}, outside: {0}")
  @CsvSource({
    "false, ring_of_joins",
    "true, ring_of_joins",
    "false, reentry_under_a_home_made_lock"
  })
  void pySpySamplesAndStopsAProcessWhoseHangIsNamed(boolean isOutside, String hang)
      throws Exception {
    Pairing spy =
        new Pairing(
            new Tool(
                "py-spy",
                Python.spy() + " record --subprocesses --idle -f raw -o stacks --",
                "grep -q count_long stacks"),
            isOutside);
    Files.writeString(
        scratch.resolve("job.py"),
        """
        import ctypes, os, sys
        def count_long(): return sum(range(50_000_000))
        count_long()
        getattr(ctypes.CDLL(os.environ["SCENARIOS"] + "/libscenarios.so", os.RTLD_GLOBAL), sys.argv[1])()
        """);

    // py-spy's own status depends on whether it or its child ends first.
    Product.Result healthy =
        shell(spy.prefix() + " /usr/bin/python3 job.py two_threads_count 2>&1 | cat");
    assertContains(healthy.out(), "counted 200");
    assertEquals(0, shell(spy.tool.proof).status(), healthy.toString());
    assertContains(
        shell(spy.prefix() + " /usr/bin/python3 job.py " + hang + " 2>&1 | cat").out(), "DEADLOCK");
  }

  private void assertProfiled(Pairing pairing) throws Exception {
    Product.Result result = shell(pairing.prefix() + " " + COUNT);
    Files.writeString(scratch.resolve("output"), result.out() + result.err());

    assertEquals(0, result.status(), result.toString());
    assertContains(result.out(), "counted 200");
    assertFalse(result.err().contains("initwatch:"), result.toString());
    assertEquals(
        List.of(0, pairing.tool.proof),
        List.of(shell(pairing.tool.proof).status(), pairing.tool.proof),
        result.toString());
  }

  private Product.Result shell(String script) throws Exception {
    return Product.shell(
        scratch,
        "export SCENARIOS=%1$s LD_LIBRARY_PATH=%1$s; %2$s".formatted(Scenarios.folder(), script));
  }
}
