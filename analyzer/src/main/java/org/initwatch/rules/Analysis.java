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
  private static final List<Rule> RULES = List.of();

  /** Applies every rule to every process; the same fault in several of them is one finding. */
  public static Analysis of(List<Run> runs) {
    Map<String, Finding> first = new LinkedHashMap<>();
    Map<String, Set<Finding.Origin>> origins = new HashMap<>();
    for (Run run : runs) {
      for (ProcessImage process : run.images()) {
        for (Rule rule : RULES) {
          for (Finding finding : rule.apply(run, process)) {
            String key = finding.severity() + finding.fingerprint();
            first.putIfAbsent(key, finding);
            origins.computeIfAbsent(key, unused -> new LinkedHashSet<>()).addAll(finding.origins());
          }
        }
      }
    }
    List<Finding> findings = new ArrayList<>();
    first.forEach(
        (key, finding) ->
            findings.add(finding.withOrigins(List.copyOf(origins.getOrDefault(key, Set.of())))));
    findings.sort(Comparator.comparing(Finding::severity));
    return new Analysis(runs, List.copyOf(findings));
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
}
