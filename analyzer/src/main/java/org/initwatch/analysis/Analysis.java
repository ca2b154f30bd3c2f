package org.initwatch.analysis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.initwatch.analysis.rules.ClassCycles;
import org.initwatch.analysis.rules.DeadlockRules;
import org.initwatch.analysis.rules.FailedStart;
import org.initwatch.analysis.rules.Inquiry;
import org.initwatch.analysis.rules.JoinUnderLock;
import org.initwatch.analysis.rules.LoadCrash;
import org.initwatch.analysis.rules.LockOrderInversion;
import org.initwatch.analysis.rules.PendingConstructors;
import org.initwatch.analysis.rules.Rule;
import org.initwatch.analysis.rules.Stall;
import org.initwatch.analysis.rules.StaticGivesUpInterpreter;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Callers;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;

/**
 * The findings of one or more logs, worst first. A pure function of the logs.
 *
 * @param explanations of processes that stand still; they change neither verdict nor status
 * @param limits where a rule stopped short
 */
public record Analysis(
    List<Run> runs,
    List<Finding> findings,
    List<Finding> explanations,
    List<Event.Gap> limits,
    Unresolved unresolved) {
  private static final List<Rule> FAULTS =
      List.of(new DeadlockRules(), new FailedStart(), new LoadCrash());
  private static final List<Rule> WARNINGS =
      List.of(
          new PendingConstructors(),
          new LockOrderInversion(),
          new JoinUnderLock(),
          new StaticGivesUpInterpreter(),
          new ClassCycles());

  /** Applies every rule to every process; the same fault in several of them is one finding. */
  public static Analysis of(List<Run> runs) {
    List<Finding> found = new ArrayList<>();
    List<Finding> explanations = new ArrayList<>();
    List<Finding> ofCores = new ArrayList<>();
    List<Event.Gap> limits = new ArrayList<>();
    List<Place> unresolved = new ArrayList<>();
    Map<Callers, ProcessImage> stacks = new LinkedHashMap<>();
    for (Run run : runs) {
      Inquiry inquiry = new Inquiry(run);
      boolean wasForced = run.wasForced();
      Set<ProcessImage> faulty = new HashSet<>();
      Map<ProcessImage, Event.Survey> surveys = new LinkedHashMap<>();
      for (ProcessImage process : run.images()) {
        // Of a process that hung or crashed, the warnings would mostly say the same again.
        if (found.addAll(apply(FAULTS, inquiry, process))) {
          faulty.add(process);
        } else if (!wasForced) {
          found.addAll(apply(WARNINGS, inquiry, process));
        }
        Optional.ofNullable(process.survey()).ifPresent(survey -> surveys.put(process, survey));
      }
      found.addAll(Stall.atLimit(inquiry, faulty));
      explanations.addAll(Stall.ofSurveys(inquiry, surveys));
      ofCores.addAll(Stall.inCores(inquiry, faulty));
      limits.addAll(inquiry.limits());
      unresolved.addAll(inquiry.unresolved());
      stacks.putAll(inquiry.stacks());
    }
    explanations.addAll(Job.explained(runs, ofCores));
    return new Analysis(
        runs,
        merged(Trials.applied(runs, Job.explained(runs, found))),
        merged(explanations),
        limits,
        new Unresolved(unresolved, stacks));
  }

  /** What there is to say of surveys that are not in the log. */
  public static Analysis explain(Run run, Map<ProcessImage, Event.Survey> surveys) {
    return new Analysis(
        List.of(run),
        List.of(),
        merged(Stall.ofSurveys(new Inquiry(run), surveys)),
        List.of(),
        Unresolved.NOTHING);
  }

  private static List<Finding> apply(List<Rule> rules, Inquiry inquiry, ProcessImage process) {
    List<Finding> findings = new ArrayList<>(0);
    for (Rule rule : rules) {
      findings.addAll(rule.apply(inquiry, process));
    }
    return findings;
  }

  // Of stalls, the one that explains most comes first, and then the one that fewest share.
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
        .sorted(
            Comparator.comparing(Finding::severity)
                .thenComparing(
                    each ->
                        each.facts() instanceof Facts.Stall stall
                            && !stall.cause().kind().isFault())
                .thenComparing(
                    each -> each.severity() == Verdict.STALL ? each.origins().size() : 0))
        .toList();
  }

  public Analysis withFindings(List<Finding> others) {
    return new Analysis(runs, others, explanations, limits, unresolved);
  }

  public Analysis withoutExplanations() {
    return new Analysis(runs, findings, List.of(), limits, unresolved);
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
   * runs start such programs all the time. False too for the lack of the shim under the agent
   * alone.
   */
  public boolean isWorthTelling(Event.Gap gap) {
    if (gap.loss() == Loss.SHIM) {
      return false;
    }
    return limits.contains(gap)
        || runs.stream()
            .filter(run -> run.gaps().contains(gap))
            .anyMatch(run -> !run.isOfUnwatchedProgram(gap) || bearsOnFinding(run, gap));
  }

  private boolean bearsOnFinding(Run run, Event.Gap gap) {
    return findings.stream()
        .flatMap(
            finding ->
                Stream.concat(
                    finding.origins().stream().map(Finding.Origin::pid),
                    finding.threads().stream().map(Finding.Actor::pid)))
        .anyMatch(pid -> gap.equals(run.whyUnwatched(pid)));
  }
}
