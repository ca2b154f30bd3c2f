package org.initwatch.analysis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Workaround;

/** Adds to a forced deadlock what only the run that passed could tell. */
public final class ForcedDeadlock {
  private ForcedDeadlock() {}

  /**
   * Classes may give each other other values if they start in another order than when it passed.
   */
  private static Advice adviceFor(Finding deadlock, Finding hazard) {
    Advice own = deadlock.advice();
    Workaround predicted = hazard.advice().workaround();
    boolean isOfSameClass =
        own.workaround() != null
            && predicted != null
            && predicted.kind() == Workaround.Kind.CALL_FIRST
            && deadlock.threads().stream()
                .anyMatch(thread -> thread.doing().name().equals(predicted.value()));
    return isOfSameClass
        ? new Advice(own.culprit(), own.situation(), predicted, own.triggers())
        : own;
  }

  /** With the hazard's names for the locks, and its workaround. */
  public static Finding applied(Finding deadlock, Finding hazard) {
    List<Finding.Actor> threads = deadlock.threads();
    int count = threads.size();
    // Both are rings, which may begin at different threads.
    List<Act> wanted =
        IntStream.range(0, count == hazard.threads().size() ? count : 0)
            .mapToObj(turn -> rotated(hazard.threads(), turn))
            .max(
                Comparator.comparingLong(
                    sides ->
                        IntStream.range(0, count)
                            .mapToLong(i -> sharedFrames(threads.get(i), sides.get(i)))
                            .sum()))
            .map(sides -> sides.stream().map(Finding.Actor::doing).toList())
            .orElse(List.of());
    if (wanted.isEmpty()) {
      return deadlock.retold(adviceFor(deadlock, hazard), threads, deadlock.steps());
    }
    return deadlock.retold(
        adviceFor(deadlock, hazard),
        IntStream.range(0, count)
            .mapToObj(i -> threads.get(i).doing(named(threads.get(i).doing(), wanted.get(i))))
            .toList(),
        deadlock.steps().stream()
            .map(
                step ->
                    step.with(
                        step.acts().stream()
                            .map(
                                act ->
                                    named(
                                        act,
                                        wanted.get(
                                            (step.thread() + (isHold(act) ? count - 1 : 0))
                                                % count)))
                            .toList()))
            .toList());
  }

  private static List<Finding.Actor> rotated(List<Finding.Actor> sides, int turn) {
    List<Finding.Actor> copy = new ArrayList<>(sides);
    Collections.rotate(copy, turn);
    return copy;
  }

  private static long sharedFrames(Finding.Actor thread, Finding.Actor side) {
    Set<List<Object>> places =
        side.stack().stream().map(ForcedDeadlock::placeOf).collect(Collectors.toSet());
    return thread.stack().stream().map(ForcedDeadlock::placeOf).filter(places::contains).count();
  }

  private static List<Object> placeOf(Frame frame) {
    return frame.isNative()
        ? List.of(frame.offset())
        : List.of(frame.module(), frame.function(), frame.line());
  }

  private static boolean isHold(Act act) {
    return act.verb() == Act.Verb.HOLDS || act.verb() == Act.Verb.HOLDS_AS_IT_WAITS;
  }

  private static Act named(Act act, Act predicted) {
    Resource.Kind kind = act.resource().kind();
    return kind == predicted.resource().kind()
            && (kind == Resource.Kind.LOCK || kind == Resource.Kind.OBJECT_LOCK)
        ? new Act(act.verb(), act.resource(), predicted.name(), act.number(), predicted.mark())
        : act;
  }
}
