package org.initwatch.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.initwatch.process.Usage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a running thread may be stopped. */
class StillnessTest {
  private static final long LOOK_GAP = 250_000_000;

  private final FakeThread thread = new FakeThread();
  private final Stillness stillness = new Stillness();

  private static final class FakeThread implements Stillness.Signs {
    long time;
    Usage usage = new Usage(0, 0, 0, 0);
    long yieldCount;
    long stack;
    long stackStep;
    boolean hasStack = true;
    boolean showsYield;

    @Override
    public long nanoTime() {
      return time += 1_000_000;
    }

    @Override
    public void pause(long nanos) {}

    @Override
    public Usage usage() {
      return usage;
    }

    @Override
    public long yieldCount() {
      return yieldCount;
    }

    @Override
    public Long stackHash() {
      return hasStack ? (Long) (stack += stackStep) : null;
    }

    @Override
    public boolean stackShowsYield() {
      return showsYield;
    }
  }

  /** Looks so many times. Between two looks, the thread uses and yields this much. */
  private void watch(int looks, long user, long system, long transfers, long sleeps, long yields) {
    for (int i = 0; i < looks; i++) {
      thread.time += LOOK_GAP;
      thread.usage = thread.usage.since(new Usage(-user, -system, -transfers, -sleeps));
      thread.yieldCount += 2 * yields;
      stillness.observe(thread);
    }
  }

  private void compute(int looks) {
    watch(looks, 25, 0, 0, 0, 0);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a spin, 25, 0, 0, 0, 0, true",
    "a loop of yields, 8, 17, 0, 0, 1000000, true",
    "the same under a sampling profiler, 8, 17, 0, 25, 1000000, true",
    "long calls, 0, 25, 0, 0, 0, false",
    "a little system time, 24, 1, 0, 0, 0, false",
    "short reads, 25, 0, 3, 0, 0, false",
    "naps, 25, 0, 0, 3, 0, false",
    "a yield after each long call, 0, 25, 0, 0, 20, false"
  })
  void onlyAThreadThatMakesNoCallButYieldsMayBeStopped(
      String what, long user, long system, long transfers, long sleeps, long yields, boolean may) {
    watch(20, user, system, transfers, sleeps, yields);
    assertEquals(may, stillness.hasLasted(true), what);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a loop of yields, 8, 17, true, true",
    "work and calls, 8, 17, false, false",
    "long calls after an earlier yield, 0, 25, true, false",
    "yields on a busy machine, 0, 0, true, true"
  })
  void withoutTheShimSystemTimeMustLookLikeYielding(
      String what, long user, long system, boolean showsYield, boolean may) {
    thread.yieldCount = -1;
    thread.showsYield = showsYield;
    watch(20, user, system, 0, 0, 0);
    assertEquals(may, stillness.hasLasted(false), what);
  }

  @ParameterizedTest
  @CsvSource({"0, true", "1, false"})
  void aLookWithNoUserTimeIsChanceOnlyIfTheStackIsUnchanged(long stackChange, boolean may) {
    thread.yieldCount = -1;
    thread.showsYield = true;
    watch(10, 3, 18, 0, 0, 0);
    thread.stack += stackChange;
    watch(1, 0, 20, 0, 0, 0);
    assertEquals(may, stillness.hasLasted(false));
  }

  @Test
  void aShortQuietSpellIsNotEnough() {
    compute(3);
    assertFalse(stillness.hasLasted(true));
  }

  @Test
  void strayTicksDoNotPutAStopOffForEver() {
    for (int tick = 0; tick < 4; tick++) {
      compute(8);
      watch(1, 24, 1, 0, 0, 0);
    }
    compute(8);
    assertTrue(stillness.hasLasted(false));
  }

  @Test
  void aLongSpellInWhichItHardlyRanIsNotEnough() {
    watch(20, 1, 0, 0, 0, 0);
    assertFalse(stillness.hasLasted(true));
  }

  @Test
  void aChangingStackIsWorkUnlessTheLoopMayBeCounting() {
    thread.stackStep = 1;
    compute(20);
    assertFalse(stillness.hasLasted(false));
    assertTrue(stillness.hasLasted(true) && stillness.isOutsideCallsNow(thread));

    thread.stackStep = 0;
    assertFalse(stillness.isOutsideCallsNow(thread), "it may just have entered a call");
  }

  @Test
  void aThreadWhoseStackCannotBeFoundIsNeverStopped() {
    thread.hasStack = false;
    compute(20);
    assertFalse(stillness.isOutsideCallsNow(thread));
  }

  @Test
  void aCallThatHasJustBegunShowsOnTheStack() {
    compute(20);
    assertTrue(stillness.isOutsideCallsNow(thread));
    thread.stack = 7;
    assertFalse(stillness.isOutsideCallsNow(thread));
  }

  @Test
  void aYieldingThreadIsStoppedOnlyInAYield() {
    watch(20, 8, 17, 0, 0, 1_000_000);
    assertFalse(stillness.isOutsideCallsNow(thread));
    thread.yieldCount++;
    assertTrue(stillness.isOutsideCallsNow(thread));
  }

  @ParameterizedTest
  @CsvSource({"0, false", "7, true"})
  void aStackThatStayedTheSameThroughALongCallIsTrustedLess(long laterStack, boolean may) {
    compute(8);
    watch(1, 0, 25, 0, 0, 0);
    thread.stack = laterStack;
    compute(12);
    assertEquals(may, stillness.hasLasted(false));
  }
}
