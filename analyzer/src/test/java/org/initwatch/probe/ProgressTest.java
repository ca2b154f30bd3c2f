package org.initwatch.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.GpuLoad;
import org.initwatch.process.SystemCall;
import org.initwatch.process.Work;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgressTest {
  private static final int HELPER = 101;
  private static final long MILLISECOND = 1_000_000;
  private static final Map<String, SystemCall> CALLS =
      Map.of(
          "nap", call(35, 0, 0, 0),
          "read", call(0, 3, 0, 0),
          "poll of a minute", call(7, 8, 1, 60_000),
          "poll of 100 ms", call(7, 8, 1, 100),
          "wait4", call(61, -1, 0, 0));

  private final FakeProcess process = new FakeProcess();

  private static SystemCall call(long number, long first, long second, long third) {
    return new SystemCall(
        number, SystemCall.Kind.OTHER, List.of(first, second, third, 0L, 0L, 0L), 0, 0);
  }

  @ParameterizedTest
  @CsvSource({"7, 7, false", "7, 8, true", "0, 0, true"})
  void aSleepersCountersAreReadUnlessItIsKnownNotToHaveRun(
      long before, long after, boolean areRead) {
    process.calls.put(FakeProcess.PID, CALLS.get("read"));
    process.runMarks.put(FakeProcess.PID, before);
    Progress progress = new Progress(process);
    progress.sample(Foreground.NONE, null, false);

    process.pause(1000 * MILLISECOND);
    process.runMarks.put(FakeProcess.PID, after);
    process.work.put(FakeProcess.PID, new Work(0, 0, 0, 0, 1, 0, 1));

    assertEquals(areRead, progress.sample(Foreground.NONE, null, false));
  }

  @Test
  void aThoroughSampleSeesAThreadThatIsAwakeButGetsNoCpu() {
    process.calls.put(FakeProcess.PID, CALLS.get("read"));
    process.runMarks.put(FakeProcess.PID, 7L);
    Progress progress = new Progress(process);
    progress.sample(Foreground.NONE, null, false);

    process.calls.remove(FakeProcess.PID);
    progress.sample(Foreground.NONE, null, true);

    assertTrue(progress.sample(Foreground.NONE, null, true));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a heartbeat,               false, nap,              10,  0,      0,     4, false",
    "a heartbeat that logs,     false, nap,              10,  0,      200,   4, false",
    "a helper that computes,    false, nap,              300, 0,      0,     4, true",
    "a helper that copies,      false, read,             0,   100000, 0,     4, true",
    "a poll of a small file,    true,  nap,              10,  500,    0,     10, false",
    "slow output,               true,  nap,              0,   0,      1,     4, true",
    "slow input,                true,  read,             0,   1,      0,     1, true",
    "a socket that is answered, true,  poll of a minute, 0,   0,      0,     1, true",
    "a wait that times out,     true,  poll of 100 ms,   0,   0,      0,     10, false",
    "a loop of sleep commands,  true,  wait4,            0,   0,      0,     3, false"
  })
  void inASecondOf(
      String what,
      boolean isMain,
      String call,
      long millis,
      long read,
      long written,
      long sleeps,
      boolean isProgress) {
    process.threads.add(HELPER);
    process.threads.forEach(tid -> process.calls.put(tid, CALLS.get(call)));
    Progress progress = new Progress(process);
    assertTrue(progress.sample(Foreground.NONE, null, false));
    assertFalse(progress.sample(Foreground.NONE, null, false));

    process.pause(1000 * MILLISECOND);
    process.work.put(
        isMain ? FakeProcess.PID : HELPER,
        new Work(millis * MILLISECOND, 0, 0, 0, read, written, sleeps));

    assertEquals(isProgress, progress.sample(Foreground.NONE, null, false), what);
  }

  private boolean afterASecondOf(
      Progress progress, Foreground foreground, long millis, long sleeps) {
    Work before = process.work(FakeProcess.PID);
    process.pause(1000 * MILLISECOND);
    process.work.put(
        FakeProcess.PID,
        new Work(
            before.cpuNanos() + millis * MILLISECOND, 0, 0, 0, 0, 0, before.sleeps() + sleeps));
    return progress.sample(foreground, null, false);
  }

  @ParameterizedTest
  @CsvSource({
    "IDLE, 0, true",
    "BUSY, 0, false",
    "UNKNOWN, 0, false",
    "NONE, 0, false",
    "IDLE, 9, false"
  })
  void aThreadIsFollowedOnlyIfItRunsWithoutABreakBesideAnIdleGpu(
      GpuLoad load, long sleeps, boolean isFollowed) {
    process.gpuLoad = load;
    Progress progress = new Progress(process);
    for (int i = 0; i < 3; i++) {
      afterASecondOf(progress, Foreground.NONE, 1000, sleeps);
    }

    assertEquals(isFollowed ? Set.of(FakeProcess.PID) : Set.of(), progress.besideIdleGpu());
  }

  @ParameterizedTest
  @CsvSource({"true, 150, false", "true, 700, true", "false, 150, true"})
  void pollingAGpuBetweenNapsIsNoProgress(boolean awaitsGpu, long millis, boolean isProgress) {
    process.calls.put(FakeProcess.PID, CALLS.get("nap"));
    Foreground foreground =
        new Foreground(List.of(), Set.of(), awaitsGpu ? Set.of(FakeProcess.PID) : Set.of());
    Progress progress = new Progress(process);
    progress.sample(foreground, null, false);

    assertEquals(isProgress, afterASecondOf(progress, foreground, millis, 10_000));
  }
}
