package org.initwatch.analysis;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Clue;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Link;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The causes that are easier to make up than to bring about. */
class StallsTest {
  private static final Resource CHILD = Resource.of("CHILD", Resource.Kind.CHILD);

  private final Scene scene = new Scene();

  private Facts.Stall stall() {
    scene.record(Scene.PID, new Event.Timeout(1000, false, scene.memoryKills));
    return (Facts.Stall) scene.findings().get(0).facts();
  }

  private void mainWaits(Resource resource, String... calls) {
    scene.thread(Scene.PID, Wait.State.BLOCKED, resource, List.of(), calls);
    scene.thread(101, Wait.State.EXTERNAL, Resource.NONE, List.of(), "app:beat");
  }

  @Test
  void aBusyThreadOfTheSameLibraryIsTheLikelyProviderAndOneOfAnotherIsNot() {
    mainWaits(Resource.CONDITION, "app:main", "libio.so:await");
    scene.thread(102, Wait.State.RUNNING, Resource.NONE, List.of(), "libmath.so:multiply");
    assertEquals(Cause.Kind.NO_PROVIDER, stall().cause().kind());

    scene.thread(103, Wait.State.RUNNING, Resource.NONE, List.of(), "libio.so:decode");
    assertEquals(List.of(new Link(Link.Reason.IS_IN_LIBRARY, false)), stall().links());
    assertEquals(103, scene.findings().get(0).threads().get(1).tid());
  }

  @Test
  void aWaitInALibrarysOwnCallbackIsReentry() {
    mainWaits(Resource.CONDITION, "app:main", "libio.so:run", "app:on_event", "libio.so:flush");

    assertEquals(Cause.of(Cause.Kind.REENTRY, "libio.so", 0), stall().cause());
  }

  @Test
  void aLockWhoseOwnerHasEndedIsNamed() {
    scene.thread(Scene.PID, Wait.State.BLOCKED, Resource.MUTEX, List.of(555), "app:main");
    scene.thread(101, Wait.State.EXTERNAL, Resource.NONE, List.of(), "app:beat");

    assertEquals(Cause.Kind.OWNER_GONE, stall().cause().kind());
  }

  @Test
  void aLockInAForkIsPutDownToTheFork() {
    mainWaits(Resource.MUTEX, "app:main", "libio.so:lock");
    assertEquals(Cause.Kind.NO_PROVIDER, stall().cause().kind());

    scene.forked = true;
    assertEquals(Cause.Kind.FORK, stall().cause().kind());
  }

  @ParameterizedTest
  @CsvSource({"15, 0, NO_PROVIDER", "11, 1, DEAD_CHILD", "9, 0, DEAD_CHILD", "9, 1, OUT_OF_MEMORY"})
  void onlyAViolentDeathIsACause(int signal, int memoryKills, Cause.Kind cause) {
    mainWaits(Resource.CONDITION, "app:main");
    scene.memoryKills = memoryKills;
    scene.record(Scene.PID, new Event.ChildKilled(200, signal));

    assertEquals(cause, stall().cause().kind());
  }

  @Test
  void aDeadChildDoesNotExplainAWaitForALiveOne() {
    scene.thread(Scene.PID, Wait.State.EXTERNAL, CHILD, List.of(), "app:main");
    scene.clues.add(Clue.of(Clue.Kind.OTHER_END, Scene.PID, 201, "make"));
    scene.record(Scene.PID, new Event.ChildKilled(200, 11));

    assertEquals(Cause.of(Cause.Kind.OTHER_PROCESS, "make", 201), stall().cause());
    assertEquals(
        List.of(new Advice.ChildKilled(200, 11)), scene.findings().get(0).advice().triggers());
  }

  @Test
  void whatAProcessDoesAfterItWasSeenIsNoPartOfItsStall() {
    mainWaits(Resource.CONDITION, "app:main");
    stall();
    scene.forgetThreads();

    scene.begin(Activity.EXIT, 0, "", "", "");

    assertEquals(List.of(), stall().open());
  }

  @Test
  void aWaitInASignalHandlerIsNamed() {
    mainWaits(Resource.CONDITION, "app:main", "app:on_signal");
    scene.clues.add(new Clue(Clue.Kind.HANDLER, Scene.PID, 0, 15, "main", ""));

    assertEquals(Cause.of(Cause.Kind.HANDLER, "main", 15), stall().cause());
  }
}
