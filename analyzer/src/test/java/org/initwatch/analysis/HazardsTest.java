package org.initwatch.analysis;

import static org.initwatch.analysis.Scene.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import java.util.List;
import java.util.Set;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Loss;
import org.initwatch.event.Resource;
import org.initwatch.event.Resources;
import org.initwatch.event.Wait;
import org.initwatch.explain.Summaries;
import org.initwatch.finding.Finding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.converter.ConvertWith;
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
  void onlyAnExclusiveGateKeepsTwoOrdersApart(
      @ConvertWith(Resources.class) Resource mode, int findings) {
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

  @ParameterizedTest(name = "{0} against thread {1}")
  @CsvSource({
    "c10d::Reducer::autograd_hook(unsigned long), 100, 0",
    "c10d::Reducer::autograd_hook(unsigned long), 102, 1",
    "c10d::Reducer::prepare_for_forward(),        100, 1"
  })
  void aBackwardPassCannotMeetTheThreadThatWaitsForIt(String function, int other, int findings) {
    start(101, 0);
    request(101, 0, mutex(2, 0, "libb.so"), mutex(1, 0, "libb.so"));
    request(other, 1, mutex(1, 0, "liba.so"), mutex(2, 0, "liba.so"));
    scene.record(PID, new Event.Symbol("/opt/libb.so", 0xff, function, "", 0));

    assertEquals(findings, scene.findings().size());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "torch::profiler::impl::(anonymous namespace)::PythonTracer::getEvents(long), 0",
    "torch::profiler::impl::(anonymous namespace)::ValueCache::trimPrefixes(),    0",
    "torch::profiler::impl::(anonymous namespace)::ValueCache::store(),           1",
    "torch::profiler::impl::ProfilerStateBase::get(bool),                         1"
  })
  void aStaticThatOnlyTheProfilersEndRunsMayGiveUpTheGil(String function, int findings) {
    Hold gil = new Hold(Resources.named("GIL"), HEAP, 0, scene.in("liba.so"));
    request(
        101, 0, gil, gil, new Hold(Resources.named("GUARD"), HEAP + 64, 0, scene.in("libb.so")));
    request(102, 0, gil);
    scene.record(PID, new Event.Symbol("/opt/libb.so", 0xff, function, "", 0));

    assertEquals(findings, scene.findings().size());
  }

  @Test
  void threeLocksAreListedWithCommas() {
    for (int i = 0; i < 3; i++) {
      request(101 + i, 0, mutex((i + 1) % 3, 7, "liba.so"), mutex(i, 7, "liba.so"));
    }

    assertLinesMatch(
        List.of("3 threads take mutex #1[^,]*, mutex #2[^,]* and mutex #3.*"),
        scene.findings().stream().map(Summaries::of).toList());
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
  void aHandOverExcusesNoLaterLockAtThatAddress() {
    scene.record(102, new Event.HandedOver(HEAP + 64));
    request(101, 0, mutex(2, 0, "liba.so"), mutex(1, 0, "liba.so"));
    request(102, 0, mutex(1, 0, "libb.so"), mutex(2, 0, "libb.so"));
    scene.record(102, new Event.LockRenewed(HEAP + 64));
    assertEquals(List.of(), scene.rules());

    request(101, 0, mutex(2, 0, "liba.so"), mutex(1, 0, "liba.so"));
    request(102, 0, mutex(1, 0, "libb.so"), mutex(2, 0, "libb.so"));
    assertEquals(List.of("lock-order"), scene.rules());
  }

  @Test
  void aCycleThatMayBeReuseDoesNotHideAnotherThroughTheSameLocks() {
    request(101, 0, mutex(2, 0, "liba.so"), mutex(1, 0, "liba.so"));
    request(102, 0, mutex(1, 0, "liba.so"), mutex(2, 0, "liba.so"));
    request(103, 0, mutex(1, 0, "libb.so"), mutex(2, 0, "libb.so"));

    assertEquals(List.of("lock-order"), scene.rules());
  }

  @Test
  void theOneRequestThatCanMeetAnotherIsFoundAmongManyThatCannot() {
    Hold gate = mutex(9, 0, "liba.so");
    request(101, 0, mutex(2, 0, "liba.so"), gate, mutex(1, 0, "liba.so"));
    for (int tid = 200; tid < 400; tid++) {
      Hold other = tid == 300 ? mutex(8, 0, "libb.so") : gate;
      request(tid, 0, mutex(1, 0, "libb.so"), other, mutex(2, 0, "libb.so"));
    }

    assertEquals(List.of("lock-order"), scene.rules());
  }

  @Test
  void aSearchThatGivesUpSaysSoAndLeavesTheModelAsItWas() {
    for (int tid = 1; tid < 4000; tid++) {
      request(tid, 0, mutex(1 + tid % 2, 0, "liba.so"), mutex(2 - tid % 2, 0, "liba.so"));
    }

    Analysis analysis = scene.analysis();

    assertEquals(List.of(Loss.PREDICTION), analysis.gaps().stream().map(Event.Gap::loss).toList());
    assertEquals(Set.of(), analysis.runs().get(0).gaps());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "it asked for the lock, MUTEX, 1, 0, 1",
    "it asked for another, MUTEX, 2, 0, 0",
    "both only read, READ_LOCK, 1, 0, 0",
    "the lock guards a condition, MUTEX, 1, 1, 0"
  })
  void aJoinIsJudgedFromWhatTheTwoThreadsDid(
      String what, String mode, int asked, int conditionMutex, int findings) {
    Resource resource = Resources.named(mode);
    scene.record(
        PID,
        new Event.Joining(
            101,
            scene.in("liba.so"),
            List.of(0L, HEAP + 64L * conditionMutex),
            List.of(new Hold(resource, HEAP + 64, 0, scene.in("liba.so"))),
            List.of(new Hold(resource, HEAP + 64L * asked, 0, scene.in("libb.so")))));

    assertEquals(findings, scene.findings().size(), what);
  }

  @Test
  void aHazardAndItsDeadlockBlameTheSameCode() {
    Hold loaderLock = new Hold(Resource.LOADER_LOCK, 8, 0, scene.in("libinit.so"));
    Hold loaderCall = new Hold(Resource.LOADER_LOCK, 8, 0, scene.in("libuser.so"));
    request(101, 0, loaderCall, mutex(1, 0, "libuser.so"));
    request(102, 0, mutex(1, 0, "libinit.so"), loaderLock);
    assertEquals("libinit.so", scene.findings().get(0).advice().culprit());

    scene.thread(101, Wait.State.BLOCKED, Resource.LOADER_LOCK, List.of(102), "libuser.so:use");
    scene.thread(102, Wait.State.BLOCKED, Resource.MUTEX, List.of(101), "libinit.so:init");
    assertEquals("libinit.so", scene.findings().get(0).advice().culprit());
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
