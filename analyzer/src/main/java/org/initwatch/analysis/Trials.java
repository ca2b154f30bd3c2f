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
  private Trials() {}

  /** A hazard that was forced gives way to its deadlock. The order stays. */
  static List<Finding> applied(List<Run> runs, List<Finding> findings) {
    List<Event.Trial> trials = runs.stream().flatMap(run -> run.trials().stream()).toList();
    return findings.stream().flatMap(finding -> applied(trials, finding, findings)).toList();
  }

  private static Stream<Finding> applied(
      List<Event.Trial> trials, Finding finding, List<Finding> all) {
    Event.Trial trial =
        trials.stream()
            .filter(each -> endedIn(each, finding) || isOf(each, finding))
            .findFirst()
            .orElse(null);
    if (trial == null) {
      return Stream.of(finding);
    }
    boolean givesWay =
        isOf(trial, finding)
            && (trial.attempt() == Attempt.LEFT_OUT
                || (trial.attempt() == Attempt.FORCED
                    && all.stream().anyMatch(other -> endedIn(trial, other))));
    return givesWay ? Stream.empty() : Stream.of(finding.after(trial));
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
