package org.initwatch.analysis;

import static org.initwatch.analysis.Scene.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Loss;
import org.initwatch.event.Resource;
import org.initwatch.event.Trait;
import org.initwatch.explain.Summaries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rules that need only the order of loads: the near miss, crashes and stalls. */
class LoadRulesTest {
  private static final Event SEGMENTATION_FAULT =
      new Event.FatalSignal(11, 0, List.of(), List.of());

  private final Scene scene = new Scene();

  private void loadUpToConstructor() {
    scene.begin(Activity.DLOPEN, 1, "app", "", "libmodule.so");
    scene.in("libpending.so");
    scene.in("libtool.so");
    scene.begin(Activity.CONSTRUCTOR, 2, "", "libmath.so", "");
  }

  private List<String> nestedLoadThatInitialises(String library) {
    scene.begin(Activity.DLOPEN, 5, "libtool.so", "", "libclient.so");
    scene.begin(Activity.CONSTRUCTOR, 6, "", library, "");
    scene.end();
    scene.end();
    return scene.rules();
  }

  @Test
  void aToolThatRunsAnotherLoadsConstructorIsANearMiss() {
    loadUpToConstructor();
    scene.begin(Activity.OMPT_START, 4, "librt2.so", "libtool.so", "");

    assertEquals(List.of("pending-constructors"), nestedLoadThatInitialises("libpending.so"));
    assertEquals(
        List.of("librt2.so", "libtool.so", "libclient.so"), scene.findings().get(0).participants());
  }

  @Test
  void aToolMayLoadALibraryOfItsOwn() {
    loadUpToConstructor();
    scene.begin(Activity.OMPT_START, 4, "librt2.so", "libtool.so", "");

    assertEquals(List.of(), nestedLoadThatInitialises("libclient.so"));
  }

  @Test
  void pendingConstructorsMayRunWhileNoRuntimeIsStarting() {
    loadUpToConstructor();

    assertEquals(List.of(), nestedLoadThatInitialises("libpending.so"));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a flag of a library that it needs,   ONCE, libmath.so, librt2.so, 2, 1",
    "only the compiler's constructor, ONCE, libmath.so, librt2.so, 1, 0",
    "a static of one that it needs,       GUARD, libmath.so, librt2.so, 2, 1",
    "a flag that it cannot reach,         ONCE, libz.so, librt2.so, 2, 0",
    "a mutex that may well be recursive,  MUTEX, libmath.so, librt2.so, 2, 0",
    "any lock of a profiler's SDK,        MUTEX, libz.so,    libsdk.so, 2, 1"
  })
  void aPendingConstructorMayRunIntoAStartUp(
      String what, String type, String needed, String starting, int constructors, int findings) {
    scene.constructors = constructors;
    scene.needs.putAll(
        Map.of("libpending.so", List.of(needed), "libmath.so", List.of("librt2.so")));
    scene.traits.put("libsdk.so", Trait.ROCPROFILER_SDK);
    loadUpToConstructor();
    Hold hold =
        new Hold(
            Resource.of(
                type, type.equals("MUTEX") ? Resource.Kind.LOCK : Resource.Kind.INITIALISATION),
            scene.in(starting),
            0,
            0);
    scene.begin(Activity.DLOPEN, 5, "libtool.so", "", "libpending.so");
    scene.record(PID, new Event.HeldInLoad(hold));
    scene.begin(Activity.CONSTRUCTOR, 6, "", "libpending.so", "");

    assertEquals(findings, scene.findings().size(), what);
  }

  @Test
  void aFlagAroundTheirOwnLoadIsNoNearMiss() {
    scene.needs.put("libpending.so", List.of("librt2.so"));
    Hold flag = new Hold(Resource.ONCE, scene.in("librt2.so"), 0, 0);
    scene.begin(Activity.DLOPEN, 1, "librt2.so", "", "libmodule.so");
    scene.record(PID, new Event.HeldInLoad(flag));
    scene.in("libpending.so");
    scene.begin(Activity.CONSTRUCTOR, 2, "", "libmath.so", "");

    assertEquals(List.of(), nestedLoadThatInitialises("libpending.so"));
  }

  @Test
  void aProfilersSdkNeedsNoLockForItsSearchToBeANearMiss() {
    scene.traits.put("libtool.so", Trait.ROCPROFILER_SDK);
    loadUpToConstructor();

    assertEquals(List.of("pending-constructors"), nestedLoadThatInitialises("libpending.so"));
  }

  @Test
  void aCrashInAToolThatIsNotYetConstructedSaysSo() {
    loadUpToConstructor();
    scene.begin(Activity.OMPT_START, 4, "librt2.so", "libtool.so", "");
    scene.record(PID, SEGMENTATION_FAULT);

    assertEquals(
        "SIGSEGV during libtool.so ompt_start_tool: libtool.so was called before its own constructor had run.",
        Summaries.of(scene.findings().get(0)));
  }

  @Test
  void aConstructorIsNotTakenToBeOpenOnceItsProcessHasStoppedRecording() {
    loadUpToConstructor();
    scene.record(PID, new Event.Gap(Loss.RECORDS, "sandboxed"));
    scene.record(PID, new Event.ProcessEnd(11));

    assertEquals(List.of(), scene.rules());
  }

  @Test
  void aCrashOfAnotherThreadIsNotTheConstructors() {
    loadUpToConstructor();
    scene.record(101, SEGMENTATION_FAULT);

    assertEquals(List.of(), scene.rules());
  }

  @ParameterizedTest
  @CsvSource({"11, 1", "134, 1", "9, 0", "15, 0", "256, 0"})
  void withoutARecordTheWaitStatusTellsACrashFromAKill(int status, int findings) {
    loadUpToConstructor();
    scene.record(PID, new Event.ProcessEnd(status));

    assertEquals(findings, scene.findings().size());
  }

  @Test
  void anOpenConstructorIsAStallOnlyOnceTheTimeLimitHasPassed() {
    loadUpToConstructor();
    assertEquals(List.of(), scene.rules());

    scene.record(PID, new Event.Timeout(5000));

    assertTrue(
        Summaries.of(scene.findings().get(0))
            .contains("dlopen(\"libmodule.so\") > libmath.so constructor."));
  }
}
