package org.initwatch.runtime.cpython;

import static org.initwatch.process.FakeProcess.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frames;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.TinyLibrary;
import org.initwatch.runtime.ProbedProcess;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** With a version that is not known. The known ones are tested on real interpreters. */
class CPythonProbeTest {
  private static final int HOLDER = 101;
  private static final long THREAD_STATE = FakeProcess.HEAP + 0x100;
  private static TinyLibrary compiled;

  private final FakeProcess process = new FakeProcess();
  private LoadedObject python;
  private long gil;

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    compiled = TinyLibrary.compile(folder, "libpython3.11.so.1.0", "long _PyRuntime[64] = {1};");
  }

  // As Python 3.11 has it: the interval, the last holder, whether it is locked, and a counter.
  @BeforeEach
  void lockTheGil() throws IOException {
    python = process.load(compiled);
    lockTheGilIn(python);
  }

  private void lockTheGilIn(LoadedObject object) {
    gil = object.addressOf("_PyRuntime") + 128;
    process.putWord(gil - 32, 5000);
    process.putWord(gil - 24, THREAD_STATE);
    process.putWord(gil - 16, 1);
    process.putWord(THREAD_STATE + 152, 0x7f12_3456_7000L);
    process.putWord(THREAD_STATE + 160, HOLDER);
  }

  @Test
  void aTimedWaitOnTheGilsConditionIsAWaitForItsHolder() {
    assertEquals(
        new Wait(Wait.State.BLOCKED, PythonResources.GIL, gil, List.of(HOLDER), ""),
        refined(timedWaitAt(gil + 40), List.of()));
  }

  @Test
  void aProgramThatEmbedsPythonMayHaveTheCopyOfItsStateThatIsInUse(@TempDir Path folder)
      throws Exception {
    lockTheGilIn(process.load(TinyLibrary.compile(folder, "app", "long _PyRuntime[64] = {1};")));

    assertEquals(List.of(HOLDER), refined(timedWaitAt(gil + 40), List.of()).owners());
  }

  @Test
  void beforePython311OnlyTheShimKnowsTheHolder() {
    process.putWord(THREAD_STATE + 160, 0);
    Wait timed = timedWaitAt(gil + 40);

    assertEquals(timed, refined(timed, List.of()));
    assertEquals(
        List.of(HOLDER),
        refined(timed, List.of(new Hold(PythonResources.GIL, gil, 0, 0))).owners());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"the GIL is free, -16, 0", "its holder cannot be read, -24, 0x1000000"})
  void theWaitStaysTimedIf(String what, int field, long value) {
    process.putWord(gil + field, value);
    assertEquals(timedWaitAt(gil + 40), refined(timedWaitAt(gil + 40), List.of()), what);
  }

  @Test
  void aTimedWaitElsewhereIsNotForTheGil() {
    assertEquals(timedWaitAt(THREAD_STATE), refined(timedWaitAt(THREAD_STATE), List.of()));
  }

  @Test
  void aLockOfPythonsOwnGivesWayToSignalsOnTheMainThread() {
    Wait semaphore = new Wait(Wait.State.BLOCKED, Resource.SEMAPHORE, 8, List.of(), "");
    assertEquals(Wait.State.PAUSED, refined(semaphore, List.of()).state());
  }

  @ParameterizedTest
  @CsvSource({"0x030f00f0, Python 3.15", "0x030e00b1, Python 3.14 before its release"})
  void anUnknownVersionGetsNativeStacksAndOneLine(long version, String name) {
    process.isForReport = true;
    process.putWord(python.addressOf("_PyRuntime"), 0x7970677562656478L);
    process.putWord(python.addressOf("_PyRuntime") + 8, version);
    ProbedProcess probed = process.probed();
    List<ThreadSample> threads =
        List.of(new ThreadSample(PID, "", Wait.of(Wait.State.RUNNING, ""), List.of(), List.of()));

    assertEquals(threads, new CPythonProbe().refine(probed, threads));
    assertEquals(
        List.of(
            "the stacks of "
                + name
                + " are native only: Python's frames are read for CPython 3.9 to 3.14"),
        probed.limits());
  }

  private static Wait timedWaitAt(long futex) {
    return new Wait(Wait.State.EXTERNAL, Resource.FUTEX, futex, List.of(), "a timed wait");
  }

  private Wait refined(Wait first, List<Hold> holdersHolds) {
    List<ThreadSample> threads =
        List.of(
            new ThreadSample(PID, "", first, List.of(), Frames.of(python.path() + "::")),
            new ThreadSample(HOLDER, "", Wait.of(Wait.State.RUNNING, ""), holdersHolds, List.of()));
    return new CPythonProbe().refine(process.probed(), threads).get(0).waiting();
  }
}
