package org.initwatch.it.trust;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The counts for each source, and then whatever a reader should know about single units. */
final class Summary {
  private static final String ROW = "%-10s %6s %6s %11s %6s %9s %8s %7s %8s%n";

  private final Exceptions exceptions;
  private final List<Outcome> all = new ArrayList<>();
  private final List<String> wholeSources = new ArrayList<>();
  private final StringBuilder rows = new StringBuilder();
  private Duration total = Duration.ZERO;

  Summary(Exceptions exceptions) {
    this.exceptions = exceptions;
  }

  /**
   * @param whole whether every unit of the source ran, so that an unknown name is a stale one
   */
  void add(String source, List<Outcome> outcomes, boolean whole, Duration time) {
    all.addAll(outcomes);
    if (whole) {
      wholeSources.add(source);
    }
    rows.append(row(source, outcomes, time));
    total = total.plus(time);
  }

  @Override
  public String toString() {
    return ROW.formatted(
            "source",
            "units",
            "tests",
            "pass plain",
            "flaky",
            "excepted",
            "hazards",
            "faults",
            "seconds")
        + rows
        + row("all", all, total)
        + section("Fail plain too", each(all, Summary::plainFailure))
        + section("Flaky without initwatch", each(all, Outcome::flaky))
        + section("Hazards", each(all, Outcome::hazards))
        + section("Excepted", each(all, Summary::reasons))
        + section("Exceptions that were not needed; remove them if that lasts", unneeded())
        + section("Faults", faults(all));
  }

  static List<String> faults(List<Outcome> outcomes) {
    return each(outcomes, Outcome::faults);
  }

  static long ran(List<Outcome> outcomes) {
    return outcomes.stream().mapToLong(outcome -> outcome.plain().ran()).sum();
  }

  static long passed(List<Outcome> outcomes) {
    return outcomes.stream().mapToLong(outcome -> outcome.plain().passed()).sum();
  }

  private List<String> unneeded() {
    Set<String> ran = all.stream().map(Outcome::name).collect(Collectors.toSet());
    return exceptions.entries().stream()
        .filter(
            entry ->
                ran.contains(entry.unit())
                    || wholeSources.stream().anyMatch(name -> entry.unit().startsWith(name + "/")))
        .filter(entry -> all.stream().noneMatch(outcome -> outcome.excused().contains(entry)))
        .map(entry -> entry.unit() + ": " + entry.what())
        .toList();
  }

  private static List<String> plainFailure(Outcome outcome) {
    Observation plain = outcome.plain();
    long failed = plain.ran() - plain.passed();
    return failed == 0
        ? List.of()
        : List.of(failed + " of " + plain.ran() + ", status " + plain.status());
  }

  private static List<String> reasons(Outcome outcome) {
    return outcome.excused().stream().map(Exceptions.Entry::reason).distinct().toList();
  }

  private static String row(String source, List<Outcome> outcomes, Duration time) {
    return ROW.formatted(
        source,
        outcomes.size(),
        ran(outcomes),
        passed(outcomes),
        count(outcomes, outcome -> !outcome.flaky().isEmpty()),
        count(outcomes, outcome -> !outcome.excused().isEmpty()),
        count(outcomes, outcome -> !outcome.hazards().isEmpty()),
        count(outcomes, outcome -> !outcome.faults().isEmpty()),
        time.toSeconds());
  }

  private static long count(List<Outcome> outcomes, Predicate<Outcome> condition) {
    return outcomes.stream().filter(condition).count();
  }

  private static List<String> each(List<Outcome> outcomes, Function<Outcome, List<String>> notes) {
    return outcomes.stream()
        .flatMap(outcome -> notes.apply(outcome).stream().map(note -> outcome.name() + ": " + note))
        .toList();
  }

  private static String section(String title, List<String> lines) {
    return lines.isEmpty() ? "" : "\n" + title + "\n  " + String.join("\n  ", lines) + "\n";
  }
}
