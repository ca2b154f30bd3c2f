package org.initwatch.analysis;

import static org.initwatch.analysis.Scene.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.Resources;
import org.initwatch.event.Signals;
import org.initwatch.event.Wait;
import org.initwatch.explain.StepWords;
import org.initwatch.finding.Finding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JvmRulesTest {
  private static final long JAVA_ID = 1L << 62;

  private final Scene scene = new Scene();

  @ParameterizedTest(name = "a handler that is {0}: {1}")
  @CsvSource({"BLOCKED, jvm-exit-wait", "EXTERNAL, ''"})
  void aThreadStoppedByTheJvmsExitIsAFaultOnlyIfAnExitHandlerWaitsForIt(
      Wait.State handler, String rule) {
    scene.thread(101, handler, Resource.THREAD, List.of(102), "libc.so.6:exit", "libq.so:stop");
    scene.thread(
        102, Wait.State.BLOCKED, Resources.named("JVM_EXIT"), List.of(101), "libq.so:detach");

    assertEquals(rule, String.join("", scene.rules()));
  }

  @ParameterizedTest(name = "beside a thread that is {0}: {1}")
  @CsvSource({"HOUSEKEEPING, no-releaser", "EXTERNAL, ''"})
  void aTaskThatWaitsForAQueuedTaskIsStuckOnlyIfNoThreadIsLeft(Wait.State other, String rule) {
    scene.caughtSignals = Signals.TERMINATION;
    scene.thread(101, Wait.State.BLOCKED, Resources.named("JAVA_TASK"), List.of(102), "app:main");
    scene.thread(102, Wait.State.BLOCKED, Resources.named("JAVA_TASK"), List.of(), "app:task");
    scene.thread(103, other, Resource.NONE, List.of());

    assertEquals(rule, String.join("", scene.rules()));
  }

  @Test
  void aHazardNamesTheClassesTheLineAndTheTestThatWasRunning() {
    scene.begin(Activity.TEST, 0, "", "", "a.EarlierTest.other");
    scene.end();
    scene.begin(Activity.TEST, 0, "", "", "a.CacheTest.evicts");
    request(101, 0, initialisation(), monitor());
    request(102, 0, monitor(), initialisation());
    scene.end();

    Finding finding = scene.findings().get(0);
    assertEquals(List.of("a.Cache", "a.Config"), finding.participants().stream().sorted().toList());
    assertEquals("a.CacheTest.evicts", finding.origins().get(0).test());
    assertEquals(
        List.of("Cache.java:12"),
        finding.steps().stream()
            .filter(
                step -> StepWords.action(step).equals("evict takes the monitor of a.Cache.class"))
            .map(step -> step.file() + ":" + step.line())
            .toList());
  }

  @Test
  void threadJoinKeepsTwoOrdersApart() {
    scene.record(101, new Event.ThreadStart(0x7000_0000, 0, 0, 0, 0, "first"));
    request(101, 0, initialisation(), monitor());
    scene.record(PID, new Event.ThreadJoined(101, 1));
    request(PID, 1, monitor(), initialisation());

    assertEquals(List.of(), scene.rules());
  }

  private void request(int tid, long epoch, Hold wanted, Hold held) {
    scene.record(tid, new Event.Request(epoch, wanted, List.of(held)));
  }

  private Hold monitor() {
    long type = JAVA_ID | 7L << 32;
    scene.record(PID, new Event.Label(Resource.NONE, 1, "a.Cache;evict;12;Cache.java"));
    scene.record(PID, new Event.Label(Resources.named("JAVA_MONITOR"), type, "a.Cache.class"));
    return new Hold(Resources.named("JAVA_MONITOR"), type | 0x1234, 0, 1);
  }

  private Hold initialisation() {
    scene.record(PID, new Event.Label(Resource.NONE, 2, "a.Config;<clinit>;5;Config.java"));
    scene.record(PID, new Event.Label(Resources.named("JAVA_CLASS"), JAVA_ID | 1, "a.Config"));
    return new Hold(Resources.named("JAVA_CLASS"), JAVA_ID | 1, 0, 2);
  }
}
