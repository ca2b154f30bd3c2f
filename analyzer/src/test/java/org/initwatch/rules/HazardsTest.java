package org.initwatch.rules;

import static org.initwatch.rules.Scene.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HazardsTest {
  private static final long HEAP = 0x5000_0000;

  private final Scene scene = new Scene();

  private Hold mutex(int number, long generation, String library) {
    return new Hold(Resource.MUTEX, HEAP + 64L * number, generation, scene.in(library));
  }

  private void request(int tid, long epoch, Hold wanted, Hold... held) {
    scene.record(tid, new Event.Request(epoch, wanted, List.of(held)));
  }

  private void start(int tid, long parentEpoch) {
    scene.record(PID, new Event.ThreadStart(PID, 0, 0, 0, 0, "main"));
    scene.record(tid, new Event.ThreadStart(tid, 0, 0, PID, parentEpoch, "worker"));
  }

  @ParameterizedTest(name = "in epoch {0}: {1}")
  @CsvSource({"0, 0", "1, 1", "2, 0"})
  void anInversionCountsOnlyBetweenTheCreateAndTheJoin(long epoch, int findings) {
    start(101, 0);
    request(101, 0, mutex(2, 0, "libb.so"), mutex(1, 0, "libb.so"));
    scene.record(PID, new Event.ThreadJoined(101, 2));
    request(PID, epoch, mutex(1, 0, "liba.so"), mutex(2, 0, "liba.so"));

    assertEquals(findings, scene.findings().size());
  }

  @ParameterizedTest
  @CsvSource({"WRITE_LOCK, 0", "READ_LOCK, 1"})
  void onlyAnExclusiveGateKeepsTwoOrdersApart(Resource mode, int findings) {
    Hold gate = new Hold(mode, HEAP, 0, scene.in("liba.so"));
    request(101, 0, mutex(2, 0, "liba.so"), gate, mutex(1, 0, "liba.so"));
    request(102, 0, mutex(1, 0, "libb.so"), gate, mutex(2, 0, "libb.so"));

    assertEquals(findings, scene.findings().size());
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "7, 1"})
  void oneFunctionsInversionOfHeapLocksCountsOnlyIfReuseWouldHaveBeenSeen(
      long generation, int findings) {
    request(101, 0, mutex(2, generation, "liba.so"), mutex(1, generation, "liba.so"));
    request(102, 0, mutex(1, generation, "liba.so"), mutex(2, generation, "liba.so"));

    assertEquals(findings, scene.findings().size());
  }

  @Test
  void aMutexThatServesAsASemaphoreHasNoOrder() {
    request(101, 0, mutex(2, 0, "liba.so"), mutex(1, 0, "liba.so"));
    request(102, 0, mutex(1, 0, "libb.so"), mutex(2, 0, "libb.so"));
    assertEquals(List.of("lock-order"), scene.rules());

    scene.record(102, new Event.HandedOver(HEAP + 64));

    assertEquals(List.of(), scene.rules());
  }

  @Test
  void aJoinUnderALockShowsTheJoinerAndTheJoined() {
    scene.record(
        PID,
        new Event.JoinUnderLock(
            101, scene.in("liba.so"), scene.in("libb.so"), mutex(1, 0, "liba.so")));

    Finding finding = scene.findings().get(0);

    assertEquals(List.of("liba.so", "libb.so"), finding.participants());
    assertEquals(
        List.of("0 HOLDS", "0 WAITS", "1 WAITS"),
        finding.steps().stream().map(step -> step.thread() + " " + step.role()).toList());
  }
}
