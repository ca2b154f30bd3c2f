package org.initwatch.rules;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;

/** The near miss: a tool's start-up opened a library, and ran another load's constructors. */
final class PendingConstructors implements Rule {
  private static final int NAMED_CONSTRUCTORS = 3;

  /** Whether this is a constructor that a load runs although another brought its library in. */
  static boolean isForeign(Span span) {
    Span load = span.parent();
    Library library = span.subject();
    return span.activity() == Activity.CONSTRUCTOR
        && load != null
        && load.activity().isLoad()
        && library != null
        && library.loadedBy() != load
        && library.loadTime() <= load.start();
  }

  @Override
  public List<Finding> apply(Run run, ProcessImage process) {
    Map<Span, List<Span>> byLoad = new LinkedHashMap<>();
    for (Span span : process.spans()) {
      if (isForeign(span)) {
        byLoad
            .computeIfAbsent(Objects.requireNonNull(span.parent()), unused -> new ArrayList<>())
            .add(span);
      }
    }
    List<Finding> findings = new ArrayList<>();
    byLoad.forEach(
        (load, constructors) ->
            load.path().stream()
                .filter(span -> span.activity().isToolStart())
                .findFirst()
                .ifPresent(
                    start -> findings.add(finding(run, process, start, load, constructors))));
    return findings;
  }

  private static Finding finding(
      Run run, ProcessImage process, Span start, Span load, List<Span> constructors) {
    String runtime = start.caller().libraryName();
    String tool = load.caller().libraryName();
    List<Finding.Step> steps = new ArrayList<>();
    for (Span span : load.path()) {
      if (span == start) {
        steps.add(step(Finding.Role.HOLDS, runtime, "starts up, holds its init lock"));
      }
      if (span == load) {
        Event.Symbol site = run.symbol(load.caller().call());
        steps.add(
            new Finding.Step(
                0,
                Finding.Role.CALLS,
                load.title(),
                "still loading: pending constructors run",
                site.file(),
                site.line(),
                true));
      } else if (span.activity() != Activity.TEST
          && !(span.activity().isToolStart()
              && span.subject() != null
              && span.subject().name().equals(runtime))) {
        steps.add(step(Finding.Role.CALLS, span.title(), ""));
      }
    }
    constructors.stream()
        .limit(NAMED_CONSTRUCTORS)
        .forEach(
            constructor ->
                steps.add(
                    step(Finding.Role.CALLS, constructor.title(), "did not call " + runtime)));
    if (constructors.size() > NAMED_CONSTRUCTORS) {
      steps.add(
          step(
              Finding.Role.CALLS,
              (constructors.size() - NAMED_CONSTRUCTORS) + " more constructors",
              "did not call " + runtime));
    }
    steps.add(
        step(
            Finding.Role.WAITS,
            "any constructor that does",
            "would wait for ever for " + runtime + "'s start-up"));
    List<String> participants =
        Stream.of(runtime, tool, Names.fileName(load.name()))
            .filter(name -> !name.isEmpty())
            .distinct()
            .toList();
    Explanation rule = Explanation.PENDING_CONSTRUCTORS;
    String summary =
        load.title()
            + " ran another load's pending constructors in the middle of "
            + runtime
            + "'s start-up. One that called "
            + runtime
            + " would hang.";
    return new Finding(
        Verdict.HAZARD,
        rule.id(),
        Evidence.PREDICTED,
        Findings.fingerprint(rule, participants, List.of()),
        summary,
        Findings.origin(run, process, load),
        participants,
        List.of(
            new Finding.Actor(
                load.tid(),
                Findings.threadName(process, load.tid()),
                "started " + runtime,
                List.of())),
        steps,
        List.of(),
        new Finding.Advice(tool + ": " + rule.fix(), Findings.withoutTool(load.path()), List.of()));
  }

  private static Finding.Step step(Finding.Role role, String subject, String action) {
    return new Finding.Step(0, role, subject, action, "", 0, false);
  }
}
