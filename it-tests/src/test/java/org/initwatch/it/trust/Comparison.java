package org.initwatch.it.trust;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Judges one unit. It is watched exactly once, so a fault that comes and goes gets no second
 * chance. Only plain runs are repeated, to learn what differs without initwatch.
 */
final class Comparison {
  private static final int FEWEST_RERUNS = 2;
  private static final int MOST_RERUNS = 30;
  private static final Duration RERUN_TIME = Duration.ofSeconds(45);
  private static final int QUOTE_LIMIT = 200;
  private static final String ABSENT = "(absent)";

  private final String name;
  private final Runner runner;
  private final Exceptions exceptions;
  private final List<Map<String, String>> plainRuns = new ArrayList<>();
  private final Set<Exceptions.Entry> excused = new LinkedHashSet<>();
  private final List<String> faults = new ArrayList<>();
  private final List<String> flaky = new ArrayList<>();

  private Comparison(String name, Runner runner, Exceptions exceptions) {
    this.name = name;
    this.runner = runner;
    this.exceptions = exceptions;
  }

  static Outcome of(String name, Runner runner, Exceptions exceptions) throws Exception {
    return new Comparison(name, runner, exceptions).judge();
  }

  private Outcome judge() throws Exception {
    Observation plain = runner.plain();
    plainRuns.add(plain.aspects());
    Runner.Watched watched = runner.watched();
    if (Set.of("clean", "hazard").contains(watched.verdict())) {
      checkSilence(watched.said());
      compare(watched.observation().aspects());
    } else if (!isExcused(watched.verdict())) {
      // The run was ended or given another status, so there is no result to compare.
      faults.add("verdict " + watched.verdict() + ": " + firstLines(watched.said()));
    }
    List<String> hazards =
        watched.findings().stream().filter(finding -> finding.startsWith("hazard")).toList();
    return new Outcome(name, plain, faults, flaky, excused, hazards);
  }

  private void checkSilence(String said) {
    said.lines()
        .filter(line -> line.startsWith(Runner.PREFIX))
        .filter(line -> !line.startsWith(Runner.PREFIX + "HAZARD "))
        .filter(line -> !line.startsWith(Runner.PREFIX + "the log is kept in "))
        .filter(line -> !isExcused(line))
        .forEach(line -> faults.add("printed " + line));
  }

  private void compare(Map<String, String> watched) throws Exception {
    Map<String, String> first = plainRuns.get(0);
    Set<String> differing = new TreeSet<>(first.keySet());
    differing.addAll(watched.keySet());
    differing.removeIf(
        aspect -> value(first, aspect).equals(value(watched, aspect)) || isExcused(aspect));
    long start = System.nanoTime();
    while (!differing.stream().allMatch(aspect -> happensPlain(aspect, watched))
        && mayRerun(Duration.ofNanos(System.nanoTime() - start))) {
      plainRuns.add(runner.plain().aspects());
    }
    for (String aspect : differing) {
      if (!happensPlain(aspect, watched)) {
        faults.add(aspect + ": " + firstDifference(value(first, aspect), value(watched, aspect)));
      } else if (Observation.isResult(aspect)) {
        flaky.add(aspect);
      }
    }
  }

  private boolean mayRerun(Duration spent) {
    int reruns = plainRuns.size() - 1;
    return reruns < FEWEST_RERUNS || (reruns < MOST_RERUNS && spent.compareTo(RERUN_TIME) < 0);
  }

  // A result must have been seen in a plain run: a test that sometimes fails may still not crash.
  // Output that varies, such as an address, may never repeat; its coarser aspects still count.
  private boolean happensPlain(String aspect, Map<String, String> watched) {
    Set<String> seen = new HashSet<>();
    plainRuns.forEach(run -> seen.add(value(run, aspect)));
    return Observation.isResult(aspect) ? seen.contains(value(watched, aspect)) : seen.size() > 1;
  }

  private boolean isExcused(String what) {
    Optional<Exceptions.Entry> entry = exceptions.find(name, what);
    entry.ifPresent(excused::add);
    return entry.isPresent();
  }

  private static String value(Map<String, String> run, String aspect) {
    return run.getOrDefault(aspect, ABSENT);
  }

  private static String firstDifference(String plain, String watched) {
    String[] before = plain.split("\n", -1);
    String[] after = watched.split("\n", -1);
    int line = Arrays.mismatch(before, after);
    return "plain " + quote(before, line) + ", watched " + quote(after, line);
  }

  private static String quote(String[] lines, int index) {
    String line = index < lines.length ? lines[index] : ABSENT;
    return '"' + line.substring(0, Math.min(line.length(), QUOTE_LIMIT)) + '"';
  }

  private static String firstLines(String said) {
    return String.join(" ", said.lines().limit(2).toList());
  }
}
