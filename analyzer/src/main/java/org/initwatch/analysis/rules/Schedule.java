package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.finding.Verdict;
import org.initwatch.model.LockOrder.Lock;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.Names;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** Writes down a schedule that would hang: threads take their locks, and then each waits. */
final class Schedule {
  private final Inquiry inquiry;
  private final ProcessImage process;
  private final List<Finding.Actor> actors = new ArrayList<>();
  private final List<Act> takes = new ArrayList<>();
  private final List<Step> holds = new ArrayList<>();
  private final List<Step> waits = new ArrayList<>();
  private final List<String> waiters = new ArrayList<>();
  private final Set<String> participants = new LinkedHashSet<>();

  // How stored baselines know it, where a runtime's own lock function stood in for its caller.
  private final Set<String> formerParticipants = new LinkedHashSet<>();
  private final Map<String, String> formerDetails = new HashMap<>();

  Schedule(Inquiry inquiry, ProcessImage process) {
    this.inquiry = inquiry;
    this.process = process;
  }

  /** The thread that is to wait next takes a lock. */
  void take(Use held, @Nullable Span within) {
    Act act = Act.of(Act.Verb.TAKES, held.mode(), name(held.lock(), Event.Symbol::shownName));
    takes.add(act);
    boolean takenByLoad =
        held.mode() == Resource.LOADER_LOCK || held.mode() == Resource.LOADER_TLS_LOCK;
    List<Span> fromLoad =
        (within == null || !takenByLoad ? List.<Span>of() : within.path())
            .stream()
                .dropWhile(span -> !span.activity().isLoad() && span.activity() != Activity.DLCLOSE)
                .toList();
    if (fromLoad.isEmpty()) {
      holds.add(step(Step.Role.HOLDS, held.site(), act));
      if (held.mode().isClassInitialisation() && !act.name().isEmpty()) {
        takePart(act.name());
      }
      return;
    }
    holds.add(Step.of(actors.size(), Step.Role.HOLDS, subjectOf(fromLoad.get(0)), act));
    for (Span span : fromLoad.subList(1, fromLoad.size())) {
      holds.add(Step.of(actors.size(), Step.Role.CALLS, subjectOf(span)));
      if (span.subject() != null && !span.activity().isLoad()) {
        takePart(span.operation().library());
      }
    }
  }

  void await(ThreadHistory thread, Place site, Act.Verb verb, Use wanted) {
    await(thread, site, Act.of(verb, wanted.mode(), name(wanted.lock(), Event.Symbol::shownName)));
  }

  void awaitEnd(ThreadHistory thread, Place site, ThreadHistory joined) {
    await(thread, site, new Act(Act.Verb.WOULD_WAIT, Resource.THREAD, "", joined.tid()));
  }

  private void await(ThreadHistory thread, Place site, Act act) {
    waits.add(step(Step.Role.WAITS, site, act));
    waiters.add(site.libraryName());
    actors.add(new Finding.Actor(thread.tid(), thread.name(), act, List.of()));
  }

  private void takePart(String name) {
    participants.add(name);
    formerParticipants.add(name);
  }

  private static Subject subjectOf(Span span) {
    return new Subject.InProgress(span.operation());
  }

  private Step step(Step.Role role, Place site, Act act) {
    if (!Runtimes.isSupport(site.libraryName())) {
      participants.add(site.libraryName());
      if (act.resource() != Resource.MUTEX || Runtimes.formerLockSiteOf(site).isEmpty()) {
        formerParticipants.add(site.libraryName());
      }
    }
    Event.Symbol symbol = inquiry.symbol(site.call());
    return Step.of(actors.size(), role, new Subject.Code(site.libraryName()), act)
        .in(Names.plainFunction(symbol.shownName()))
        .at(symbol.file(), symbol.line());
  }

  String function(Place site) {
    return Names.plainFunction(inquiry.symbol(site.call()).name());
  }

  private String name(Lock lock, Function<Event.Symbol, String> naming) {
    return switch (lock.type().kind()) {
      case LOADER_LOCK, GLOBAL_LOCK, INTERPRETER_LOCK -> "";
      default -> {
        String label = process.label(lock.type(), lock.place().address());
        yield label.isEmpty() ? naming.apply(inquiry.symbol(lock.place())) : label;
      }
    };
  }

  /**
   * For fingerprints. A lock's own name outlasts inlining, and the function that takes it may not.
   */
  String identity(Use use) {
    Resource type = use.lock().type();
    String name = Names.plainFunction(name(use.lock(), Event.Symbol::name));
    if (!name.isEmpty() || type.kind() == Resource.Kind.INTERPRETER_LOCK) {
      return Fingerprints.byName(type, name);
    }
    String detail = Fingerprints.byFunction(type, function(use.site()));
    Runtimes.formerLockSiteOf(use.site())
        .filter(former -> type == Resource.MUTEX)
        .ifPresent(former -> formerDetails.put(detail, Fingerprints.byFunction(type, former)));
    return detail;
  }

  /** {@code culprit} is the index of the thread whose wait is to go. */
  Finding finding(
      RuleId rule,
      List<String> details,
      int culprit,
      Finding.Origin origin,
      List<Advice.Trigger> triggers) {
    // An interpreter waits only for its callers' sake.
    int chosen =
        IntStream.concat(IntStream.of(culprit), IntStream.range(0, waiters.size()))
            .filter(index -> !Runtimes.isInterpreter(waiters.get(index)))
            .findFirst()
            .orElse(culprit);
    waits.set(chosen, waits.get(chosen).asBreak());
    String toFix = Runtimes.isInterpreter(waiters.get(chosen)) ? "" : waiters.get(chosen);
    List<String> names =
        participants.isEmpty() ? List.of(process.program()) : List.copyOf(participants);
    List<Act> awaited = actors.stream().map(Finding.Actor::doing).toList();
    Situation situation =
        new Situation(
            rule,
            false,
            awaited.stream().map(Act::resource).toList(),
            List.of(),
            awaited.stream()
                .filter(act -> act.resource().isClassInitialisation())
                .map(Act::name)
                .reduce((earlier, later) -> later)
                .orElse(""),
            false,
            Cause.Kind.UNKNOWN);
    return new Finding(
        Verdict.HAZARD,
        rule,
        Evidence.PREDICTED,
        Fingerprints.of(rule, names, details),
        new Facts.Schedule(takes),
        List.of(origin),
        names,
        actors,
        Stream.concat(holds.stream(), waits.stream()).toList(),
        List.of(),
        Runtimes.advice(toFix, situation, triggers),
        Finding.Identity.of(
            rule,
            formerParticipants.isEmpty()
                ? List.of(process.program())
                : List.copyOf(formerParticipants),
            details.stream()
                .map(detail -> Fingerprints.withParts(detail, formerDetails))
                .toList()));
  }
}
