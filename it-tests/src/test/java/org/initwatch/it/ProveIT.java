package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each kind of lock can be forced into its deadlock, and an order that cannot meet is not. */
class ProveIT {
  @TempDir Path scratch;

  static Stream<Case> cases() throws IOException {
    return Case.all().stream().filter(Case::isToBeProved);
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void aCaseIsProvedOrNot(Case each) throws Exception {
    check(each, scratch);
  }

  static void check(Case each, Path scratch) throws Exception {
    Proof proof = Proof.of(scratch, each);

    if (each.expectedVerdict().equals("proved")) {
      proof.assertForced(each.expectedNames().toArray(String[]::new));
    } else {
      assertEquals(0, proof.result().status(), proof.result().toString());
      assertFalse(proof.results().contains("forced"), proof.result().toString());
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "timed_ring_of_three, mutex archive",
    "timed_constructor_then_dlsym, libplugin.so constructor",
  })
  void aNativeOrderIsForced(String scenario, String text) throws Exception {
    Proof.of(scratch, Scenarios.folder(), List.of("./host", "main", scenario))
        .assertForced(text, "forcible.c");
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "timed_mutexes_at_a_busy_place, mutex journal",
    "timed_mutexes_on_the_heap, mutex #2 made in open_account at forcible.c:",
    "timed_once_against_mutex, once flag opened",
    "timed_reader_against_writer, write lock racks",
    "timed_dlsym_then_constructor, libplugin.so constructor",
    "timed_walks_of_the_libraries, the loader's list lock",
    "timed_join_under_a_lock, a join",
  })
  void aRarerNativeOrderIsForced(String scenario, String text) throws Exception {
    aNativeOrderIsForced(scenario, text);
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @CsvSource({"gil_against_mutex, peek_at_table", "static_gives_up_the_gil, device_count"})
  void anOrderWithTheGilIsForced(String scenario, String text) throws Exception {
    Proof.of(scratch, Python.folder(), List.of(Python.SYSTEM.executable(), "lucky.py", scenario))
        .assertForced(text, "the GIL");
  }

  @Tag("long-runs")
  @Test
  void javasLocksAreForcedAndKeepTheirFieldsNames() throws Exception {
    inJava("Forcible.monitorAgainstLock").assertForced("Forcible.INDEX", "Forcible.STORE");
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "synchronizedMethods, the monitor of Account #2",
    "classUnderTheMonitorThatItsInitialiserTakes, Hazards$Rates",
    "interfaceMakesItsImplementation, Hazards$Dot",
  })
  void aJavaOrderIsForcedWithTheProgramsOwnThreads(String scenario, String text) throws Exception {
    Proof proof = inJava("Forcible." + scenario);

    proof.assertForced(text);
    assertFalse(proof.finding().at("/proof/suppliedThread").asBoolean());
  }

  @Test
  void aCycleThatOneThreadWalkedGetsASecondThreadAndItsWorkaroundIsTried() throws Exception {
    aCycleOfClassesIsForced("bySuperclass", "Base", "Derived");
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "byCall, Caller, Callee",
    "byField, Reader, Source",
    "bySuperclassFromTheSubclass, Base, Derived",
    "byReflection, Registry, Provider",
    "byJni, Binding, Handle",
  })
  void aCycleOfClassesIsForced(String scenario, String outer, String inner) throws Exception {
    Proof proof = inJava("Cycles." + scenario);

    proof.assertForced("Cycles$" + outer + ": move", "Cycles$" + inner);
    assertEquals("Cycles$" + outer, proof.finding().at("/workaround/value").asText());
    assertEquals("helped", proof.finding().at("/proof/workaround").asText());
    assertContains(proof.result().err(), "a second thread that initwatch supplied");
  }

  @Test
  void classesThatNoOtherThreadCouldEnterAreNoCycle() throws Exception {
    inJava("Cycles.throughClassesThatNobodyElseCanName").assertNothingToProve();
  }

  @Tag("long-runs")
  @Test
  void aClassThatAJarHidesIsACycleOnlyIfTheJarHasAnotherWayToIt() throws Exception {
    withJar("Cycles.throughAClassThatItsJarHides").assertNothingToProve();
    withJar("Cycles.throughAHiddenClassThatItsJarUsesElsewhere")
        .assertForced("shapes.Shape$Square");
  }

  @Tag("long-runs")
  @Test
  void theJdksOwnCyclesAreLeftOut() throws Exception {
    inJava("Cycles.inTheJdksCompiler").assertNothingToProve();
  }

  @Test
  void runSaysNothingOfACycleThatOneThreadWalked() throws Exception {
    JavaPrograms.watch(scratch, JavaPrograms.command("Cycles.bySuperclass")).assertVerdict("clean");
  }

  @Test
  void theWorkaroundOfADeadlockThatHappenedIsTried() throws Exception {
    Proof proof = Proof.of(scratch, Case.named("ompt-openblas-livelock/hang"));

    assertEquals(66, proof.result().status(), proof.result().toString());
    assertEquals("observed", proof.finding().get("evidence").asText());
    assertContains(proof.result().err(), "OMP_TOOL=disabled", "Tried     it helped");
  }

  private Proof withJar(String scenario) throws Exception {
    return Proof.of(
        scratch, JavaPrograms.folder(), List.of("java", "-cp", ".:shapes.jar", "Main", scenario));
  }

  private Proof inJava(String scenario) throws Exception {
    return Proof.of(scratch, scratch, JavaPrograms.command(scenario));
  }
}
