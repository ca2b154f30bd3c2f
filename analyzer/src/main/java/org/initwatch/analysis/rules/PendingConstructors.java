package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.Runtimes;

/** The near miss: a start-up opened a library, and ran another load's constructors. */
public final class PendingConstructors implements Rule {
  private static final int NAMED_CONSTRUCTORS = 3;

  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    Map<Span, List<Span>> byLoad = new LinkedHashMap<>();
    for (Span span : process.spans()) {
      if (span.isConstructorOfAnotherLoad()) {
        byLoad
            .computeIfAbsent(Objects.requireNonNull(span.parent()), unused -> new ArrayList<>())
            .add(span);
      }
    }
    List<Finding> findings = new ArrayList<>();
    byLoad.forEach(
        (load, constructors) ->
            StartUp.around(process, load, constructors)
                .ifPresent(
                    start -> findings.add(finding(inquiry, process, start, load, constructors))));
    return findings;
  }

  private static Finding finding(
      Inquiry inquiry, ProcessImage process, StartUp start, Span load, List<Span> constructors) {
    RuleId rule = RuleId.PENDING_CONSTRUCTORS;
    String runtime = start.runtime();
    String tool = load.caller().libraryName();
    List<Step> steps = stepsTo(load, start, inquiry.symbol(load.caller().call()));
    steps.addAll(stepsOf(constructors, runtime));
    List<String> participants =
        Stream.of(runtime, tool, Names.fileName(load.name()))
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    return new Finding(
        Verdict.HAZARD,
        rule,
        Evidence.PREDICTED,
        Fingerprints.of(rule, participants, List.of()),
        new Facts.NearMiss(load.operation(), runtime),
        List.of(Origins.of(inquiry.run(), process, load)),
        participants,
        List.of(
            new Finding.Actor(
                load.tid(),
                process.threadName(load.tid()),
                Act.of(Act.Verb.STARTED, runtime),
                List.of())),
        steps,
        List.of(),
        Runtimes.advice(tool, Situation.of(rule, false, load.path()), List.of()));
  }

  private static List<Step> stepsTo(Span load, StartUp start, Event.Symbol site) {
    String runtime = start.runtime();
    List<Step> steps = new ArrayList<>();
    for (Span span : load.path()) {
      if (span == start.first()) {
        Act holds = Act.of(Act.Verb.HOLDS, Resource.RUNTIME_START, runtime);
        steps.add(Step.of(0, Step.Role.HOLDS, new Subject.Code(runtime), holds));
      }
      boolean onlyForwards =
          span.activity().isToolStart()
              && span.subject() != null
              && span.operation().library().equals(runtime);
      if (span == load) {
        steps.add(
            call(load, Act.of(Act.Verb.RUNS_PENDING_CONSTRUCTORS))
                .at(site.file(), site.line())
                .asBreak());
      } else if (span.activity() != Activity.TEST && !onlyForwards) {
        steps.add(call(span));
      }
    }
    return steps;
  }

  private static List<Step> stepsOf(List<Span> constructors, String runtime) {
    List<Step> steps = new ArrayList<>();
    Act spared = Act.of(Act.Verb.DID_NOT_CALL, runtime);
    constructors.stream().limit(NAMED_CONSTRUCTORS).forEach(each -> steps.add(call(each, spared)));
    int more = constructors.size() - NAMED_CONSTRUCTORS;
    if (more > 0) {
      steps.add(Step.of(0, Step.Role.CALLS, new Subject.MoreConstructors(more), spared));
    }
    Act hangs = Act.of(Act.Verb.WOULD_WAIT_FOR_EVER, Resource.RUNTIME_START, runtime);
    steps.add(Step.of(0, Step.Role.WAITS, new Subject.AnyConstructor(), hangs));
    return steps;
  }

  private static Step call(Span span, Act... acts) {
    return Step.of(0, Step.Role.CALLS, new Subject.InProgress(span.operation()), acts);
  }
}
