package org.initwatch.analysis;

import static org.initwatch.analysis.Scene.PID;
import static org.initwatch.event.Wait.State.BLOCKED;
import static org.initwatch.event.Wait.State.POLLING;
import static org.initwatch.event.Wait.State.SPINNING;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Loss;
import org.initwatch.event.Resource;
import org.initwatch.event.Resources;
import org.initwatch.event.Signals;
import org.initwatch.event.Wait;
import org.initwatch.explain.StepWords;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.converter.ConvertWith;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlocksTest {
  private static final String LOADER = "ld-linux-x86-64.so.2:";
  private static final String[] IN_CONSTRUCTOR = {"app:main", LOADER, "libengine.so:start"};
  private static final String[] REENTERED = {
    "app:main",
    LOADER,
    "libmath.so:init",
    "librt2.so:enter",
    "libtool.so:hello",
    LOADER,
    "libalgebra.so:init",
    "librt2.so:enter"
  };

  private final Scene scene = new Scene();

  @Test
  void aReenteredStartUpIsNamedUnderAnyLibraryNames() {
    scene.begin(Activity.DLOPEN, 1, "app", "", "libmodule.so");
    scene.in("libalgebra.so");
    scene.begin(Activity.CONSTRUCTOR, 2, "", "libmath.so", "");
    scene.begin(Activity.OMPT_START, 4, "librt2.so", "libtool.so", "");
    scene.begin(Activity.DLOPEN, 5, "libtool.so", "", "libclient.so");
    scene.begin(Activity.CONSTRUCTOR, 6, "", "libalgebra.so", "");
    scene.thread(PID, SPINNING, Resource.RUNTIME_START, List.of(PID), REENTERED);

    Finding finding = scene.findings().get(0);

    assertEquals("init-reentry", finding.rule().id());
    assertEquals(
        List.of("libmath.so", "librt2.so", "libtool.so", "libclient.so", "libalgebra.so"),
        finding.participants());
    assertEquals(
        List.of("dlopen(\"libclient.so\")"),
        finding.steps().stream().filter(Step::breakHere).map(StepWords::subject).toList());
  }

  @Test
  void aSpinInAReenteredLibraryIsADeadlockBesideUnrelatedThreads() {
    scene.thread(PID, POLLING, Resource.SPIN_FLAG, List.of(), REENTERED);
    scene.thread(101, Wait.State.EXTERNAL, Resource.NONE, List.of(), "libtimer.so:tick");

    assertEquals(List.of("init-reentry"), scene.rules());
  }

  @Test
  void aSpinInAReenteredLibraryIsNoneWhileThatLibrarysWorkerLives() {
    scene.thread(PID, POLLING, Resource.SPIN_FLAG, List.of(), REENTERED);
    scene.thread(101, Wait.State.EXTERNAL, Resource.NONE, List.of(), "librt2.so:work");

    assertEquals(List.of(), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({
    "RUNNING,",
    "EXTERNAL,",
    "STOPPED,",
    "POLLING,",
    "PAUSED, no-releaser",
    "HOUSEKEEPING, no-releaser",
    "BLOCKED, no-releaser"
  })
  void aConstructorsWaitIsADeadlockOnlyIfNoOtherThreadCanAct(Wait.State other, String rule) {
    scene.thread(PID, BLOCKED, Resource.SEMAPHORE, List.of(), IN_CONSTRUCTOR);
    scene.thread(101, other, Resource.CONDITION, List.of(), "libengine.so:work");

    assertEquals(rule == null ? List.of() : List.of(rule), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({"10,", "14,", "15,", "11, no-releaser", "13, no-releaser", "17, no-releaser"})
  void aSemaphoreCanBePostedByAHandlerWhoseSignalCanArrive(int signal, String rule) {
    scene.caughtSignals = Signals.of(signal);
    scene.thread(PID, BLOCKED, Resource.SEMAPHORE, List.of(), IN_CONSTRUCTOR);

    assertEquals(rule == null ? List.of() : List.of(rule), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({
    "11, SEMAPHORE, 0",
    "15, CONDITION, 0",
    "17, FUTEX, 0",
    "28, SPIN_FLAG, 0",
    "15, ONCE, 1",
    "11, CONDITION, 1",
    "13, CONDITION_WAITERS, 1"
  })
  void aHandlerOfTheProgramsOwnCanEndAnyWaitButForALock(
      int signal, @ConvertWith(Resources.class) Resource resource, int findings) {
    scene.caughtSignals = Signals.of(signal);
    scene.programSignals = Signals.of(signal);
    scene.thread(PID, BLOCKED, resource, List.of(), IN_CONSTRUCTOR);
    scene.thread(101, BLOCKED, Resource.LOADER_TLS_LOCK, List.of(PID), "libb.so:two");
    assertEquals(findings, scene.findings().size());
  }

  @ParameterizedTest
  @CsvSource({"true,", "false, lock-cycle"})
  void aCycleIsNotFinalWhileAnAlarmIsSet(boolean alarmSet, String rule) {
    scene.alarmSet = alarmSet;
    scene.thread(PID, BLOCKED, Resource.MUTEX, List.of(101), "liba.so:one");
    scene.thread(101, BLOCKED, Resource.MUTEX, List.of(PID), "libb.so:two");
    assertEquals(rule == null ? List.of() : List.of(rule), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({"true,", "false, fork-inherited"})
  void aForkedChildMayIdleOnWhatItMadeItself(boolean isItsOwn, String rule) {
    scene.forked = true;
    scene.idlesOnItsOwn = isItsOwn;
    scene.thread(PID, BLOCKED, Resource.SEMAPHORE, List.of(), "app:main");
    assertEquals(rule == null ? List.of() : List.of(rule), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({"app, 0", "libengine.so, 1"})
  void aSpinInACallbackIsAReentryOnlyInALibrary(String module, int findings) {
    scene.thread(
        PID,
        SPINNING,
        Resource.SPIN_FLAG,
        List.of(),
        module + ":start",
        "libloop.so:run",
        module + ":idle");
    assertEquals(findings, scene.findings().size());
  }

  @ParameterizedTest
  @CsvSource({"true, 0", "false, 1"})
  void aSpinCanBeEndedByAGpu(boolean mapsDevice, int findings) {
    scene.mapsDevice = mapsDevice;
    scene.thread(PID, SPINNING, Resource.SPIN_FLAG, List.of(), IN_CONSTRUCTOR);

    assertEquals(findings, scene.findings().size());
  }

  @Test
  void nothingIsInferredWhileAThreadIsUnaccountedFor() {
    scene.allThreads = false;
    scene.thread(PID, BLOCKED, Resource.SEMAPHORE, List.of(), IN_CONSTRUCTOR);

    assertEquals(List.of(), scene.rules());
  }

  @Test
  void threadsThatAllIdleInMainMayBeWaitingToBeKilled() {
    scene.thread(PID, BLOCKED, Resource.THREAD, List.of(101), "app:main");
    scene.thread(101, BLOCKED, Resource.CONDITION, List.of(), "libpool.so:work");

    assertEquals(List.of(), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({"BLOCKED, handler-thread-wait", "EXTERNAL,"})
  void aHandlerThreadThatWaitsInItsOwnCallbackIsStuckUnlessAnotherThreadLives(
      Wait.State main, String rule) {
    scene.thread(PID, main, Resource.CONDITION, List.of(), "app:main");
    scene.thread(
        101,
        BLOCKED,
        Resource.FUTEX,
        List.of(),
        "libhsa.so:loop",
        "libhip.so:done",
        "libhsa.so:destroy");

    assertEquals(rule == null ? List.of() : List.of(rule), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({
    "MUTEX, lock-cycle",
    "LOADER_LOCK, loader-lock-cycle",
    "GUARD, init-cycle",
    "GIL, lock-cycle"
  })
  void aClosedCycleIsNamedAfterWhatItRunsThrough(
      @ConvertWith(Resources.class) Resource resource, String rule) {
    scene.thread(PID, BLOCKED, Resource.THREAD, List.of(101), "liba.so:one");
    scene.thread(101, BLOCKED, resource, List.of(PID), "libb.so:two");
    scene.thread(102, Wait.State.RUNNING, Resource.NONE, List.of());

    assertEquals(List.of(rule), scene.rules());
  }

  @ParameterizedTest
  @ValueSource(strings = {"MUTEX", "LOADER_LOCK", "GUARD", "ONCE", "RUNTIME_START"})
  void aChainThatEndsAtALiveThreadIsNoCycle(@ConvertWith(Resources.class) Resource resource) {
    scene.thread(PID, BLOCKED, Resource.THREAD, List.of(101), IN_CONSTRUCTOR);
    scene.thread(101, BLOCKED, resource, List.of(102), "libb.so:two");
    scene.thread(102, Wait.State.EXTERNAL, Resource.NONE, List.of(), "libb.so:read");

    assertEquals(List.of(), scene.rules());
  }

  @Test
  void aWriterIsStuckBehindOneStuckReaderThoughAnotherRuns() {
    scene.thread(PID, BLOCKED, Resource.WRITE_LOCK, List.of(101, 102), "liba.so:write");
    scene.thread(101, Wait.State.RUNNING, Resource.NONE, List.of());
    scene.thread(102, BLOCKED, Resource.MUTEX, List.of(PID), "liba.so:read");

    assertEquals(
        List.of(PID, 102),
        scene.findings().get(0).threads().stream().map(Finding.Actor::tid).toList());
  }

  @ParameterizedTest
  @CsvSource({"true, fork-inherited", "false,"})
  void aLockWithoutItsOwnerIsLostForGoodOnlyInAFork(boolean forked, String rule) {
    scene.forked = forked;
    scene.thread(PID, BLOCKED, Resource.MUTEX, List.of(77), "liba.so:log");
    scene.thread(101, Wait.State.RUNNING, Resource.NONE, List.of());

    assertEquals(rule == null ? List.of() : List.of(rule), scene.rules());
  }

  @Test
  void aTeamThatIsAlwaysSeenAtABarrierMayBePassingManyOfThem() {
    scene.thread(
        PID,
        SPINNING,
        Resources.named("OPENMP_BARRIER"),
        List.of(),
        "app:main",
        LOADER,
        "liba.so:init",
        "libomp.so:barrier");
    scene.thread(
        101,
        SPINNING,
        Resources.named("OPENMP_BARRIER"),
        List.of(),
        "libomp.so:work",
        "liba.so:region",
        "libomp.so:barrier");

    assertEquals(List.of(), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({"nothing, self-deadlock", "unblocked,", "lost,", "alarm,"})
  void aRecordedWaitCountsUnlessItEndedOrItsEndMayBeLost(String afterwards, String rule) {
    Hold lock = new Hold(Resource.MUTEX, 0x9000, 0, scene.in("liba.so"));
    scene.record(PID, new Event.Blocked(PID, lock, List.of(lock)));
    if (afterwards.equals("alarm")) {
      scene.record(101, new Event.AlarmSet());
    } else if (!afterwards.equals("nothing")) {
      scene.record(
          PID,
          afterwards.equals("lost") ? new Event.Gap(Loss.RECORDS, "full") : new Event.Unblocked());
    }

    assertEquals(rule == null ? List.of() : List.of(rule), scene.rules());
  }
}
