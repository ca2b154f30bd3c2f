package org.initwatch.model;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Loss;
import org.initwatch.event.Outcome;
import org.initwatch.event.Resource;
import org.junit.jupiter.api.Test;

class RetentionTest {
  private static final int PROCESSES = 200_000;

  private final RunBuilder builder = new RunBuilder();
  private long time;

  @Test
  void endedProcessesWithNoHistoryGoWithoutAWordAndAQuietParentStays() {
    start(1);
    for (int pid = 2; pid < PROCESSES; pid++) {
      start(pid);
      add(pid, pid, new Event.ProcessEnd(0));
    }
    assertTrue(builder.run().images().size() < PROCESSES * 3 / 4);
    assertNotNull(builder.run().image(1));
    assertEquals(List.of(), losses());
  }

  @Test
  void forgettingProcessesThatMayBeAliveIsReportedAndSparesOneThatWaits() {
    start(1);
    add(1, 1, new Event.Blocked(0, new Hold(Resource.MUTEX, 8, 0, 0), List.of()));
    for (int pid = 2; pid < PROCESSES; pid++) {
      start(pid);
    }
    assertNotNull(builder.run().image(1));
    assertNull(builder.run().image(2));
    assertEquals(List.of(Loss.PROCESS), losses());
  }

  @Test
  void detachedThreadsGoOnceTheirHandleIsAnothers() {
    start(1);
    add(1, 1, new Event.ThreadStart(1L << 40, 8, 0, 0, 0, "main"));
    for (int tid = 2; tid < 1_000_000; tid++) {
      add(1, tid, new Event.ThreadStart(2L << 40, 8, 0, 1, tid, "worker"));
    }
    assertTrue(builder.run().image(1).threads().size() < 500_000);
    assertEquals("main", builder.run().image(1).thread(1).name());
    assertEquals(List.of(), losses());
  }

  @Test
  void longNamesFillTheHistorySoonerAndOpenLoadsAreStillFollowed() {
    start(1);
    Event.Begin load = new Event.Begin(Activity.DLOPEN, 8, 0, 0, 0, "x".repeat(4096));
    for (int i = 0; i < 20_000; i++) {
      add(1, 1, load);
      add(1, 1, new Event.End(Activity.DLOPEN, 8, Outcome.FAILED, 0));
    }
    add(1, 1, load);
    assertTrue(builder.run().image(1).spans().size() < 10_000);
    assertEquals(1, builder.run().image(1).openSpans(1).size());
    assertEquals(List.of(Loss.PREDICTION), losses());
  }

  @Test
  void aFloodOfOtherGapsDoesNotHideThatRecordsWereLost() {
    for (int i = 0; i < 1000; i++) {
      add(1, 1, new Event.Gap(Loss.PROCESS, "program " + i));
    }
    add(1, 1, new Event.Gap(Loss.RECORDS, "lost"));
    assertTrue(losses().size() < 100 && losses().contains(Loss.RECORDS));
  }

  private void start(int pid) {
    add(pid, pid, new Event.ProcessStart(1, 0, 0, 0, "/bin/tool"));
  }

  private void add(int pid, int tid, Event event) {
    builder.accept(new Entry(++time, pid, tid, event));
  }

  private List<Loss> losses() {
    return builder.run().gaps().stream().map(Event.Gap::loss).toList();
  }
}
