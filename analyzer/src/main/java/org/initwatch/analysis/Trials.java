package org.initwatch.analysis;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Attempt;
import org.initwatch.event.Event;
import org.initwatch.finding.Finding;
import org.initwatch.model.Run;

/** Joins what {@code prove} made of each hazard to the findings of its runs. */
final class Trials {
  private Trials() {}

  /** A hazard that was forced gives way to its deadlock. The order stays. */
  static List<Finding> applied(List<Run> runs, List<Finding> findings) {
    List<Event.Trial> trials = runs.stream().flatMap(run -> run.trials().stream()).toList();
    Set<String> present = findings.stream().map(Finding::fingerprint).collect(Collectors.toSet());
    return trials.isEmpty()
        ? findings
        : findings.stream().flatMap(finding -> applied(trials, finding, present)).toList();
  }

  private static Stream<Finding> applied(
      List<Event.Trial> trials, Finding finding, Set<String> present) {
    String own = finding.fingerprint();
    List<Event.Trial> forcedIt =
        trials.stream()
            .filter(trial -> trial.attempt() == Attempt.FORCED && trial.deadlock().equals(own))
            .toList();
    if (!forcedIt.isEmpty()) {
      return forcedIt.stream().map(finding::after);
    }
    Event.Trial trial =
        trials.stream()
            .filter(each -> each.fingerprint().equals(own) || each.deadlock().equals(own))
            .findFirst()
            .orElse(null);
    if (trial == null) {
      return Stream.of(finding);
    }
    boolean givesWay =
        trial.attempt() == Attempt.LEFT_OUT
            || (trial.attempt() == Attempt.FORCED && present.contains(trial.deadlock()));
    return givesWay ? Stream.empty() : Stream.of(finding.after(trial));
  }
}
