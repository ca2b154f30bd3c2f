package org.initwatch.rules;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Event;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;

/** The findings of one or more logs, worst first. A pure function of the logs. */
public record Analysis(List<Run> runs, List<Finding> findings) {
  private static final List<Rule> FAULTS = List.of(new Deadlocks(), new Crashes());
  private static final List<Rule> WARNINGS =
      List.of(new Stalls(), new PendingConstructors(), new Hazards());

  /** Applies every rule to every process; the same fault in several of them is one finding. */
  public static Analysis of(List<Run> runs) {
    List<Finding> perProcess = new ArrayList<>();
    for (Run run : runs) {
      for (ProcessImage process : run.images()) {
        perProcess.addAll(findingsIn(run, process));
      }
    }
    Map<String, Finding> first = new LinkedHashMap<>();
    Map<String, Set<Finding.Origin>> origins = new HashMap<>();
    for (Finding finding : Job.withoutFollowers(runs, perProcess)) {
      String key = finding.severity() + finding.fingerprint();
      first.putIfAbsent(key, finding);
      origins.computeIfAbsent(key, unused -> new LinkedHashSet<>()).addAll(finding.origins());
    }
    List<Finding> findings = new ArrayList<>();
    first.forEach(
        (key, finding) ->
            findings.add(finding.withOrigins(List.copyOf(origins.getOrDefault(key, Set.of())))));
    findings.sort(Comparator.comparing(Finding::severity));
    return new Analysis(runs, List.copyOf(findings));
  }

  // Of a process that hung or crashed, the warnings would mostly say the same again.
  private static List<Finding> findingsIn(Run run, ProcessImage process) {
    List<Finding> findings = new ArrayList<>();
    for (Rule rule : FAULTS) {
      findings.addAll(rule.apply(run, process));
    }
    for (Rule rule : findings.isEmpty() ? WARNINGS : List.<Rule>of()) {
      findings.addAll(rule.apply(run, process));
    }
    return findings;
  }

  public Verdict verdict() {
    return findings.isEmpty() ? Verdict.CLEAN : findings.get(0).severity();
  }

  /** What could not be seen, each thing once. */
  public List<Event.Gap> gaps() {
    Set<Event.Gap> gaps = new LinkedHashSet<>();
    for (Run run : runs) {
      gaps.addAll(run.gaps());
    }
    return List.copyOf(gaps);
  }

  /**
   * False for a program that could not take the shim, unless it is where a finding is. Ordinary
   * runs start such programs all the time: ldconfig is one.
   */
  public boolean isWorthTelling(Event.Gap gap) {
    for (Run run : runs) {
      if (run.gaps().contains(gap)
          && (!run.isOfUnwatchedProgram(gap) || bearsOnFinding(run, gap))) {
        return true;
      }
    }
    return false;
  }

  private boolean bearsOnFinding(Run run, Event.Gap gap) {
    return findings.stream()
        .flatMap(finding -> finding.origins().stream())
        .anyMatch(origin -> gap.equals(run.whyUnwatched(origin.pid())));
  }
}
