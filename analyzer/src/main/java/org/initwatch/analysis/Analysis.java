package org.initwatch.analysis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.initwatch.analysis.rules.DeadlockRules;
import org.initwatch.analysis.rules.FailedStart;
import org.initwatch.analysis.rules.Inquiry;
import org.initwatch.analysis.rules.JoinUnderLock;
import org.initwatch.analysis.rules.LoadCrash;
import org.initwatch.analysis.rules.LockOrderInversion;
import org.initwatch.analysis.rules.PendingConstructors;
import org.initwatch.analysis.rules.Rule;
import org.initwatch.analysis.rules.Stall;
import org.initwatch.event.Event;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;

/**
 * The findings of one or more logs, worst first. A pure function of the logs.
 *
 * @param limits where a rule stopped short
 * @param unresolved the places whose symbols the findings would use, and the logs lack
 */
public record Analysis(
    List<Run> runs, List<Finding> findings, List<Event.Gap> limits, List<Place> unresolved) {
  private static final List<Rule> FAULTS =
      List.of(new DeadlockRules(), new FailedStart(), new LoadCrash());
  private static final List<Rule> WARNINGS =
      List.of(
          new Stall(), new PendingConstructors(), new LockOrderInversion(), new JoinUnderLock());

  /** Applies every rule to every process; the same fault in several of them is one finding. */
  public static Analysis of(List<Run> runs) {
    List<Finding> found = new ArrayList<>();
    List<Event.Gap> limits = new ArrayList<>();
    List<Place> unresolved = new ArrayList<>();
    for (Run run : runs) {
      Inquiry inquiry = new Inquiry(run);
      run.images().forEach(process -> found.addAll(findingsIn(inquiry, process)));
      limits.addAll(inquiry.limits());
      unresolved.addAll(inquiry.unresolved());
    }
    return new Analysis(runs, merged(Job.withoutFollowers(runs, found)), limits, unresolved);
  }

  // Of a process that hung or crashed, the warnings would mostly say the same again.
  private static List<Finding> findingsIn(Inquiry inquiry, ProcessImage process) {
    List<Finding> findings = new ArrayList<>();
    for (Rule rule : FAULTS) {
      findings.addAll(rule.apply(inquiry, process));
    }
    for (Rule rule : findings.isEmpty() ? WARNINGS : List.<Rule>of()) {
      findings.addAll(rule.apply(inquiry, process));
    }
    return findings;
  }

  private static List<Finding> merged(List<Finding> findings) {
    Map<List<Object>, List<Finding>> alike = new LinkedHashMap<>();
    for (Finding finding : findings) {
      alike
          .computeIfAbsent(
              List.of(finding.severity(), finding.fingerprint()), unused -> new ArrayList<>())
          .add(finding);
    }
    return alike.values().stream()
        .map(
            group ->
                group
                    .get(0)
                    .withOrigins(
                        group.stream()
                            .flatMap(each -> each.origins().stream())
                            .distinct()
                            .toList()))
        .sorted(Comparator.comparing(Finding::severity))
        .toList();
  }

  public Analysis withFindings(List<Finding> others) {
    return new Analysis(runs, others, limits, unresolved);
  }

  public Verdict verdict() {
    return findings.isEmpty() ? Verdict.CLEAN : findings.get(0).severity();
  }

  /** What could not be seen, each thing once. */
  public List<Event.Gap> gaps() {
    return Stream.concat(runs.stream().flatMap(run -> run.gaps().stream()), limits.stream())
        .distinct()
        .toList();
  }

  /**
   * False for a program that could not take the shim, unless it is where a finding is. Ordinary
   * runs start such programs all the time.
   */
  public boolean isWorthTelling(Event.Gap gap) {
    return limits.contains(gap)
        || runs.stream()
            .filter(run -> run.gaps().contains(gap))
            .anyMatch(run -> !run.isOfUnwatchedProgram(gap) || bearsOnFinding(run, gap));
  }

  private boolean bearsOnFinding(Run run, Event.Gap gap) {
    return findings.stream()
        .flatMap(finding -> finding.origins().stream())
        .anyMatch(origin -> gap.equals(run.whyUnwatched(origin.pid())));
  }
}
