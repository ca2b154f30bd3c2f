package org.initwatch.analysis.rules;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Side;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.Span;
import org.initwatch.runtime.Runtimes;

/** Who is to change in a predicted cycle, and how. */
final class HazardAdvice {
  private final List<Side> sides;
  private final LockNames names;

  HazardAdvice(List<Side> sides, LockNames names) {
    this.sides = sides;
    this.names = names;
  }

  /** {@code wait} is the last step of the side that is blamed. */
  Advice of(RuleId rule, List<Finding.Actor> actors, Step wait, List<Advice.Trigger> triggers) {
    Side blamed = sides.get(wait.thread());
    return Runtimes.advice(culprit(blamed, wait), situation(rule, actors, blamed), triggers);
  }

  /** The thread whose wait is to go. An interpreter waits only for its callers' sake. */
  int blamed(List<Step> waits) {
    return Blame.heaviest(
        sides.size(),
        index ->
            Runtimes.isInterpreter(nameOf(waits.get(index)))
                ? Blame.NONE
                : blameOf(sides.get(index)));
  }

  private Blame blameOf(Side side) {
    Use held = side.held();
    if (held == null || Schedule.isLinking(held, side.wanted())) {
      return Blame.NONE;
    }
    if (held.mode().isClassInitialisation() && !runsInitialiser(side, held)) {
      return Blame.BY_CHANCE;
    }
    return Blame.forHolding(held.mode());
  }

  /**
   * False for a thread that only used the class, and would have initialised it had it come first.
   */
  private boolean runsInitialiser(Side side, Use held) {
    String name = names.label(held.lock(), Event.Symbol::name);
    return pathOf(side)
        .anyMatch(span -> span.activity() == Activity.CLASS_INIT && span.name().equals(name));
  }

  private static Stream<Span> pathOf(Side side) {
    Span within = side.span();
    return within == null ? Stream.empty() : within.path().stream();
  }

  private String culprit(Side side, Step wait) {
    Use held = side.held();
    if (held != null && held.mode().isClassInitialisation()) {
      return names.label(held.lock(), Event.Symbol::name);
    }
    boolean loadsForJava = held != null && held.mode().kind() == Resource.Kind.GLOBAL_LOCK;
    return pathOf(side)
        .filter(span -> loadsForJava && span.activity() == Activity.JNI_ONLOAD)
        .findFirst()
        .or(() -> constructorOf(side))
        .map(span -> span.operation().library())
        .or(() -> Optional.of(nameOf(wait)))
        .filter(name -> !Runtimes.isInterpreter(name) && !Runtimes.isSupport(name))
        .orElse("");
  }

  /** The innermost that runs under the loader lock which the side holds. */
  private static Optional<Span> constructorOf(Side side) {
    return Schedule.loadThatTook(side).stream()
        .filter(span -> span.activity() == Activity.CONSTRUCTOR)
        .reduce((outer, inner) -> inner);
  }

  private static String nameOf(Step step) {
    return step.subject() instanceof Subject.Code code ? code.name() : "";
  }

  /** Initialising it first keeps the order of the run that passed. */
  private String classEnteredFirst() {
    return sides.stream()
        .sorted(Comparator.comparingLong(Side::time))
        .map(Side::held)
        .filter(held -> held != null && held.mode().isClassInitialisation())
        .map(held -> names.label(Objects.requireNonNull(held).lock(), Event.Symbol::name))
        .findFirst()
        .orElse("");
  }

  private Situation situation(RuleId rule, List<Finding.Actor> actors, Side blamed) {
    List<Act> awaited = actors.stream().map(Finding.Actor::doing).toList();
    return new Situation(
        rule,
        false,
        awaited.stream().map(Act::resource).toList(),
        constructorOf(blamed).map(Span::activity).stream().toList(),
        classEnteredFirst(),
        sides.stream().anyMatch(side -> side.stack().stream().anyMatch(Frame::isScript)),
        Cause.Kind.UNKNOWN);
  }
}
