package org.initwatch.it;

import static org.initwatch.it.JavaPrograms.command;
import static org.initwatch.it.JavaPrograms.watch;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.initwatch.it.JavaPrograms.Watched;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each of Java's waits, in a program that hangs, one that might, and one that only seems to. */
class JvmWaitsIT {
  @TempDir Path scratch;

  static Stream<Arguments> hangs() {
    return Stream.of(
        arguments("Hangs.monitorsBesideABusyThread", "holds the monitor of Account"),
        arguments("Hangs.locks", "holds a ReentrantLock"),
        arguments("Hangs.readerAsksToWrite", "which it holds itself"),
        arguments("Hangs.joinUnderAMonitor", "waits for thread \"clerk\" to end"),
        arguments("Hangs.joinOfANotifiedThread", "java.lang.Object.wait"),
        arguments("Hangs.futureUnderAMonitor", "waits for a FutureTask"),
        arguments("Hangs.stageUnderAMonitor", "through a CompletableFuture"),
        arguments("Hangs.taskWaitsForItsOwnExecutor", "no-releaser"),
        arguments("Signals.initialiserWaitsWithNoHandler", "waits for a CountDownLatch"),
        arguments("Hangs.initialiserWaitsForItsLambda", "initialisation of Hangs$Settings"),
        arguments("Hangs.shutdownHookNeedsTheExitingThreadsMonitor", "thread \"flush\""),
        arguments("Hangs.collectInAConstructor", "JVM safepoint"),
        arguments("Hangs.inAnUnpackedLibrary", "Java_Hangs_00024Unpacked_lockBoth"));
  }

  static Stream<Arguments> virtualHangs() {
    return Stream.of(
        arguments("VirtualHangs.monitors", "Account.pay (Account.java:"),
        arguments("VirtualHangs.locks", "Account.payLocked (Account.java:"),
        arguments("VirtualHangs.initialisers", "initialisation of VirtualHangs$Hen"),
        arguments("VirtualHangs.joinUnderAMonitor", "thread \"clerk\""));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("virtualHangs")
  void aHangOfVirtualThreadsIsNamed(String scenario, String words) throws Exception {
    aHangIsNamed(scenario, words);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("hangs")
  void aHangIsNamed(String scenario, String words) throws Exception {
    Watched run = watch(scratch, command(scenario, "-Djdk.virtualThreadScheduler.parallelism=2"));
    run.assertVerdict("deadlock");
    assertContains(run.result().err() + run.report(), words);
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "-XX:+UseZGC",
        "-XX:+UseParallelGC -XX:-UseCompressedOops",
        "-Xcomp -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,*ForkJoinTask*::*"
      })
  void aTaskIsFollowedUnderAnyHeapLayoutAndInCompiledCode(String options) throws Exception {
    Watched run = watch(scratch, command("Hangs.forkJoinTaskUnderAMonitor", options.split(" ")));
    run.assertVerdict("deadlock");
    assertEquals("observed", run.finding().get("evidence").asText(), run.result().toString());
    assertContains(run.result().err(), "ForkJoinTask.doExec (ForkJoinTask.java:");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "monitors, Account",
    "locks, Account",
    "readWriteLockAndMonitor, Account",
    "inAnUnpackedLibrary, libpair.so",
    "initialisersThatNeedEachOther, Hazards$Egg",
    "interfaceMakesItsImplementation, Hazards$Dot",
    "classUsedUnderTheMonitorThatItsInitialiserTakes, Hazards$Rates"
  })
  void aLuckyRunIsAHazard(String scenario, String participant) throws Exception {
    Watched run = watch(scratch, command("Hazards." + scenario));
    run.assertVerdict("hazard");
    assertTrue(Product.texts(run.finding().get("participants")).contains(participant));
    assertContains(run.result().err(), "Thread \"first\"", "Thread \"second\"");
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "hangsOnAFuture, HandOffs$Prices",
    "hangsOnALatch, HandOffs$Warm",
    "hangsInAnEnumsConstructor, HandOffs$Catalogue",
    "hangsOnAFutureThatNobodyCompletes, HandOffs$Forgotten"
  })
  void anInitialiserThatHangsOnItsTaskIsNamedWithItsLine(String scenario, String type)
      throws Exception {
    Watched run = watch(scratch, command("HandOffs." + scenario));
    run.assertVerdict("deadlock");
    assertContains(run.result().err(), type + ".<clinit> (HandOffs.java:", "Fix       " + type);
    assertContains(Product.initwatch(scratch, "timeline", "log").out(), type + ".<clinit>");
  }

  @Test
  void aLockThatAnInitialiserTakesThroughATaskIsAHazard() throws Exception {
    Watched run = watch(scratch, command("HandOffs.mightHangOnTheMonitorThatItsTaskTakes"));
    run.assertVerdict("hazard");
    assertTrue(Product.texts(run.finding().get("participants")).contains("HandOffs$Rates"));
  }

  @Test
  void initialisersWhoseTasksEndAreCleanAndInTheTimeline() throws Exception {
    Watched run = watch(scratch, command("HandOffs.healthy"));
    run.assertVerdict("clean");
    assertEquals(new Product.Result(0, "done\n", ""), run.result());
    assertContains(Product.initwatch(scratch, "timeline", "log").out(), "HandOffs$Patient");
  }

  @Test
  void aLibraryUnpackedToATemporaryNameKeepsOneFingerprint() throws Exception {
    Watched first = watch(scratch, command("Hangs.inAnUnpackedLibrary"));
    Watched second = watch(scratch, command("Hangs.inAnUnpackedLibrary"));
    assertTrue(Product.texts(first.finding().get("participants")).contains("libpair.so"));
    assertEquals(first.finding().get("fingerprint"), second.finding().get("fingerprint"));
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0} on SIG{1}")
  @CsvSource({
    "aHandlerOpensALatch, TERM",
    "aHandlerOpensALatch, WINCH",
    "aHandlerOpensALatch, PIPE",
    "aShutdownHookOpensALatch, TERM"
  })
  void aLatchThatASignalOpensIsLeftAlone(String scenario, String signal) throws Exception {
    Watched run = watch(scratch, command("Signals." + scenario, "-Dsignal=" + signal));
    run.assertVerdict("clean");
    assertContains(run.result().out(), "opened");
  }

  static Stream<String> healthy() {
    Stream<String> platform =
        Stream.of(
                "timedLocksInOppositeOrders",
                "timedJoinUnderAMonitor",
                "aStuckTaskThatTimesOutOrIsOutrun",
                "aLockWaitThatIsInterrupted",
                "monitorsThatChangeHandsFast",
                "initialiserWaitsForATimer",
                "initialiserWaitsForTheCollector",
                "timedWaitsThatEndDuringACollection",
                "slowShutdownHook",
                "oppositeOrdersBehindAGate",
                "oppositeOrdersApartByAJoin",
                "aLockReleasedThroughAMethodReference",
                "aCycleOfInitialisersEnteredAtOneClass",
                "aCycleOfInitialisersFinishedBeforeTheThreadStarts",
                "aCycleOfInitialisersFinishedBeforeTheTaskIsSubmitted",
                "aClassUsedUnderItsOwnLock",
                "stackOverflowUnderMonitors",
                "aLoaderThatSharesOnlyJavaPackages")
            .map(name -> "Healthy." + name);
    return Stream.concat(platform, Stream.of("VirtualHealthy.manyThreadsThatSleepUnderLocks"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("healthy")
  void aHealthyProgramIsCleanAndUndisturbed(String scenario) throws Exception {
    Watched run = watch(scratch, command(scenario, "-XX:+UseSerialGC"));
    run.assertVerdict("clean");
    assertEquals(new Product.Result(0, "done\n", ""), run.result());
  }

  @Test
  void aServerThatWaitsForASignalIsNoDeadlock() throws Exception {
    Watched run = watch(scratch, command("Healthy.idleServer"), "--timeout=3s");
    run.assertVerdict("stall");
    assertContains(run.result().err(), "Thread \"main\"", "waits for a CountDownLatch");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"jvm-superclass-constant, Literal", "jvm-atexit-join-detach, libdriver.so"})
  void attachNamesTheClassesOfAJvmWithNoAgentAndLeavesItAlone(String name, String participant)
      throws Exception {
    try (Product.Running jvm = Case.named(name + "/hang").start()) {
      String pid = Long.toString(jvm.process().pid());
      Product.Result attach =
          Product.execute(
              scratch, Map.of(), List.of(Product.LAUNCHER, "attach", "--timeout=60s", pid));
      assertEquals(66, attach.status(), attach.toString());
      assertContains(attach.out(), "DEADLOCK", participant);
      assertTrue(jvm.process().isAlive());
    }
  }
}
