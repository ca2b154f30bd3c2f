package org.initwatch.it.trust;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.initwatch.it.Product;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Other people's software gives the same results when it is watched, and no false verdict. */
@Isolated("It keeps every core busy, and other tests measure time.")
@Execution(ExecutionMode.SAME_THREAD)
class TrustIT {
  static final String LAUNCHER = System.getProperty("trust.launcher", Product.LAUNCHER);

  private static final List<Source> SOURCES =
      List.of(
          new Coreutils(),
          new Node(),
          new Jdk(),
          new Rust(),
          new Go(),
          new StressNg(),
          new CPython(),
          new Glibc());
  private static final String CHOSEN_UNITS = System.getProperty("trust.units", "");
  private static final Path FOLDER = Product.CHECKOUT.resolve("it-tests/target/trust");

  private static Exceptions exceptions;
  private static Summary summary;

  @BeforeAll
  static void readExceptions() throws IOException {
    Commands.emptied(FOLDER);
    exceptions = Exceptions.parse(Files.readString(Commands.RESOURCES.resolve("exceptions.txt")));
    summary = new Summary(exceptions);
  }

  @AfterAll
  static void printSummary() throws IOException {
    Files.writeString(FOLDER.resolve("summary.txt"), summary.toString());
    System.out.print(summary);
  }

  @Test
  @DisabledIfSystemProperty(named = "trust.whole", matches = "true")
  void aSample() throws Exception {
    List<Outcome> outcomes = new ArrayList<>();
    for (Source source : SOURCES) {
      List<Unit> units = source.sample(preparations(source));
      if (!units.isEmpty()) {
        outcomes.addAll(compare(source, units, false));
      }
    }
    assertTrusted(outcomes);
  }

  @Tag("trust")
  @ParameterizedTest
  @MethodSource("chosenSources")
  void everyUnitOf(Source source) throws Exception {
    Pattern chosen = Pattern.compile(CHOSEN_UNITS);
    List<Unit> units =
        source.units(preparations(source)).stream()
            .filter(unit -> chosen.matcher(source.name() + "/" + unit.name()).find())
            .toList();
    assumeFalse(units.isEmpty() && !CHOSEN_UNITS.isEmpty(), "trust.units matches none of them");
    assertTrusted(compare(source, units, CHOSEN_UNITS.isEmpty()));
  }

  static Stream<Named<Source>> chosenSources() {
    List<String> known = SOURCES.stream().map(Source::name).toList();
    List<String> chosen =
        List.of(System.getProperty("trust.sources", String.join(",", known)).split(",", -1));
    assertTrue(known.containsAll(chosen), "trust.sources must be among " + known);
    return SOURCES.stream()
        .filter(source -> chosen.contains(source.name()))
        .map(source -> Named.of(source.name(), source));
  }

  private static Path preparations(Source source) throws IOException {
    return Commands.emptied(FOLDER.resolve("prepared").resolve(source.name()));
  }

  private static void assertTrusted(List<Outcome> outcomes) {
    assertFalse(outcomes.isEmpty(), "there was nothing to run");
    assertEquals("", String.join("\n", Summary.faults(outcomes)), "see " + FOLDER);
    // Software that cannot start here fails alike in both runs, which proves nothing.
    assertTrue(
        !CHOSEN_UNITS.isEmpty() || Summary.passed(outcomes) >= 0.9 * Summary.ran(outcomes),
        "over a tenth of the tests fail without initwatch; see " + FOLDER);
  }

  private static List<Outcome> compare(Source source, List<Unit> units, boolean whole)
      throws Exception {
    long start = System.nanoTime();
    ExecutorService pool =
        Executors.newFixedThreadPool(
            source.unitsPerCore() * Runtime.getRuntime().availableProcessors());
    List<Outcome> outcomes = new ArrayList<>();
    try {
      List<Callable<Outcome>> tasks =
          units.stream().<Callable<Outcome>>map(unit -> () -> compare(source, unit)).toList();
      for (Future<Outcome> outcome : pool.invokeAll(tasks)) {
        outcomes.add(outcome.get());
      }
    } finally {
      pool.shutdownNow();
    }
    summary.add(source.name(), outcomes, whole, Duration.ofNanos(System.nanoTime() - start));
    return outcomes;
  }

  private static Outcome compare(Source source, Unit unit) throws Exception {
    String name = source.name() + "/" + unit.name();
    Path folder = FOLDER.resolve(name);
    Outcome outcome =
        Comparison.of(name, new Runner(LAUNCHER, unit, source.limit(), folder), exceptions);
    outcome.faults().forEach(fault -> System.out.println("FAULT " + name + ": " + fault));
    boolean worthReading =
        !outcome.faults().isEmpty()
            || !outcome.hazards().isEmpty()
            || outcome.plain().passed() < outcome.plain().ran();
    Commands.delete(worthReading ? folder.resolve("work") : folder);
    return outcome;
  }
}
