package org.initwatch.probe;

import static org.initwatch.process.FakeProcess.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Event;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.ShimState;
import org.initwatch.process.TinyLibrary;
import org.initwatch.process.Usage;
import org.initwatch.process.arm.Arm64;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpinnerTest {
  private static final String SOURCE =
      """
      long counter = 1;
      __asm__(".text; .globl spin; .type spin, @function; spin: .cfi_startproc;"
          ".globl at_pause; at_pause: pause; .globl at_load; at_load: mov (%rdi), %eax;"
          "nop; nop; .globl at_call; at_call: syscall; rdtsc; .globl after_clock; after_clock: nop;"
          "ret; .cfi_endproc; .size spin, . - spin");
      """;
  private static final String ARM_SOURCE =
      """
      __asm__(".text; .globl spin; .type spin, @function; spin: .cfi_startproc;"
          ".globl at_hint; at_hint: isb; .globl at_load; at_load: ldaxr w0, [x1];"
          ".globl at_store; at_store: stxr w2, w0, [x1]; .globl after_store; after_store: nop;"
          "mrs x0, cntvct_el0; .globl after_clock; after_clock: ret; .cfi_endproc; .size spin, . - spin");
      """;
  private static final ThreadSample RUNNING =
      new ThreadSample(PID, "", Wait.of(Wait.State.RUNNING, ""), List.of(), List.of());
  private static TinyLibrary compiled;
  private static TinyLibrary compiledForArm;

  private final FakeProcess process = new FakeProcess();
  private final Spinner spinner = new Spinner(PID);
  private LoadedObject library;

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    compiled = TinyLibrary.compile(folder, "libspin.so", SOURCE);
    compiledForArm = TinyLibrary.compileForArm(folder, "libarm.so", ARM_SOURCE);
  }

  @BeforeEach
  void load() throws IOException {
    library = process.load(compiled);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a loop that only waits, at_pause at_load, SPINNING",
    "a loop with a system call, at_pause at_call, RUNNING",
    "a loop that reads the clock, at_pause after_clock, RUNNING"
  })
  void onlyALoopThatNothingOutsideCanEndIsASpin(String what, String places, Wait.State state) {
    loopThrough(places);
    assertEquals(state, watch(0, () -> {}), what);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a loop that only waits, at_hint at_load, 0, SPINNING",
    "a loop that reads the clock, at_hint after_clock, 0, RUNNING",
    "a swap that succeeds, at_load at_store after_store, 0, SPINNING",
    "an update that fails at every step, at_load at_store after_store, 1, RUNNING",
    "the same when stopped inside it, at_store after_store at_load, 1, RUNNING"
  })
  void onArmTheRetriesThatStepsCauseAreNoSpin(
      String what, String places, long status, Wait.State state) throws IOException {
    process.architecture = Arm64.ARCHITECTURE;
    library = process.load(compiledForArm);
    loopThrough(places);
    process.loop =
        process.loop.stream().map(each -> each.withAll(Collections.nCopies(3, status))).toList();
    assertEquals(state, watch(0, () -> {}), what);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "it counts its tries, 1, 1000, POLLING",
    "it computes, 2, 1000, RUNNING",
    "it never yields, 1, 0, RUNNING"
  })
  void onArmALoopWithNoHintPollsIfItOnlyCountsBetweenYields(
      String what, int changing, long yields, Wait.State state) throws IOException {
    process.architecture = Arm64.ARCHITECTURE;
    library = process.load(compiledForArm);
    loopThrough("at_store");
    var start = process.loop.get(0);
    process.loop =
        LongStream.range(0, 2000)
            .mapToObj(round -> start.withAll(Collections.nCopies(changing, round)))
            .toList();
    long shim = FakeProcess.HEAP;
    long count = shim + ShimState.YIELD_COUNT_OFFSET;
    process.record(PID, new Event.ProcessStart(1, 0, 0, 0, "/opt/app"));
    process.record(PID, new Event.ThreadStart(0, shim, 0, 0, 0, ""));
    process.putWord(shim + ShimState.YIELD_SITE_OFFSET, start.pc());
    process.putWord(shim + ShimState.YIELD_SITE_OFFSET + 8, start.stack());
    process.putWord(count, 1);

    assertEquals(
        state,
        watch(0, () -> process.putWord(count, process.memory().word(count) + 2 * yields)),
        what);
  }

  @Test
  void aLoopThatCountsInMemoryMayGiveUp() {
    loopThrough("at_pause at_load");
    long counter = library.addressOf("counter");
    assertEquals(Wait.State.POLLING, watch(0, () -> process.putWord(counter, process.nanoTime())));
  }

  @Test
  void aThreadThatMakesSystemCallsIsNeverStopped() {
    loopThrough("at_pause at_load");
    assertEquals(Wait.State.RUNNING, watch(5, () -> {}));
    assertEquals(0, process.stops);
  }

  private void loopThrough(String places) {
    process.loop =
        Stream.of(places.split(" "))
            .map(library::addressOf)
            .map(pc -> process.architecture().newRegisters().at(FakeProcess.STACK_TOP - 64, pc))
            .toList();
  }

  /** Light looks for two seconds, and then those that confirm a suspicion. */
  private Wait.State watch(long systemTicks, Runnable betweenLooks) {
    ThreadSample sample = RUNNING;
    for (int look = 0; look < 12; look++) {
      process.pause(250_000_000);
      process.usage = process.usage.since(new Usage(-25, -systemTicks, 0, 0));
      betweenLooks.run();
      sample = spinner.describe(process.probed(), RUNNING, false, look >= 8);
    }
    return sample.waiting().state();
  }
}
