package org.initwatch.analysis;

import java.util.List;
import java.util.stream.Stream;
import org.initwatch.event.Attempt;
import org.initwatch.event.Event;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Run;

/** Joins what {@code prove} made of each hazard to the findings of its runs. */
final class Trials {

  private final List<Finding> findings;
  private final List<Event.Trial> trials;

  private Trials(List<Run> runs, List<Finding> findings) {

    this.findings = findings;
    this.trials = runs.stream().flatMap(run -> run.trials().stream()).toList();
  }

  /** A hazard that was forced gives way to its deadlock. The order stays. */
  static List<Finding> applied(List<Run> runs, List<Finding> findings) {
    return findings.stream().flatMap(new Trials(runs, findings)::applied).toList();
  }

  private Stream<Finding> applied(Finding finding) {
    Event.Trial trial =
        trials.stream()
            .filter(each -> endedIn(each, finding) || isOf(each, finding))
            .findFirst()
            .orElse(null);
    if (trial == null) {
      return Stream.of(finding);
    }
    boolean isForced = trial.attempt() == Attempt.FORCED;
    if (endedIn(trial, finding)) {
      return Stream.of((isForced ? withNamesOfHazard(finding, trial) : finding).after(trial));
    }
    boolean givesWay =
        trial.attempt() == Attempt.LEFT_OUT
            || (isForced && findings.stream().anyMatch(other -> endedIn(trial, other)));
    return givesWay ? Stream.empty() : Stream.of(finding.after(trial));
  }

  private Finding withNamesOfHazard(Finding deadlock, Event.Trial trial) {
    return findings.stream()
        .filter(each -> isOf(trial, each))
        .findFirst()
        .map(hazard -> ForcedDeadlock.applied(deadlock, hazard))
        .orElse(deadlock);
  }

  private static boolean isOf(Event.Trial trial, Finding finding) {
    return finding.severity() == Verdict.HAZARD
        && trial.fingerprint().equals(finding.fingerprint());
  }

  // Two hazards may end in deadlocks that have one fingerprint.
  private static boolean endedIn(Event.Trial trial, Finding finding) {
    return finding.severity() == Verdict.DEADLOCK
        && trial.deadlock().equals(finding.fingerprint())
        && trial.deadlockedProcess() == finding.origins().get(0).pid();
  }
}
