package org.initwatch.analysis.rules;

import java.util.List;
import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.story.Story;
import org.initwatch.event.Activity;
import org.initwatch.event.Language;
import org.initwatch.event.Releaser;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.Runtimes;

/** The ways to choose the line at which a deadlock is best broken. */
final class BreakPoints {
  private BreakPoints() {}

  /** The call by which the last thread came back into what it was already in. */
  static Line atReentry(Deadlock deadlock) {
    Story story = deadlock.stories().get(deadlock.threads().size() - 1);
    boolean loadsAreUnseen = !deadlock.last().process().image().hasShim();
    List<Line> between = story.betweenHoldAndWait();
    List<Line> candidates = between.isEmpty() ? story.lines() : between;
    return between.stream()
        .filter(
            line ->
                line.is(Activity::isLoad)
                    || (loadsAreUnseen && line.calls() == FunctionRole.OPEN_LIBRARY))
        .findFirst()
        .or(story::handlerLine)
        .orElse(candidates.get(candidates.size() - 1));
  }

  /** The initialiser in which the most blamed thread waits, or else its wait. */
  static Line inMostBlamed(Deadlock deadlock) {
    int chosen = Blame.heaviest(deadlock.threads().size(), index -> blameOf(deadlock, index));
    Story story = deadlock.stories().get(chosen);
    List<Line> lines = story.lines();
    if (story.indexOfHold() >= 0 && blameOf(deadlock, chosen) == Blame.WALKS_LIBRARIES) {
      return lines.get(story.indexOfHold());
    }
    // A runtime's barrier or lock is not at fault for being used here.
    Resource.Kind wanted = deadlock.threads().get(chosen).awaited().kind();
    boolean inRuntime =
        lines.size() > 1
            && (wanted.releaser() == Releaser.LIBRARY_THREAD
                || Runtimes.isInterpreter(lines.get(lines.size() - 1).name()));
    return story.betweenHoldAndWait().stream()
        .filter(
            line ->
                line.is(
                    activity ->
                        activity == Activity.CONSTRUCTOR
                            || activity.isToolStart()
                            || (activity == Activity.JNI_ONLOAD
                                && blameOf(deadlock, chosen) == Blame.LOADS_FOR_JAVA)))
        .reduce((outer, inner) -> inner)
        .orElse(lines.get(lines.size() - (inRuntime ? 2 : 1)));
  }

  private static Blame blameOf(Deadlock deadlock, int index) {
    Wait waitForIt = deadlock.waitFor(index);
    if (waitForIt != null) {
      // A class that is only claimed, and waits for its superclass, has run no code to change.
      return waitForIt.resource().isClassInitialisation()
              && waitForIt.resource().language() == Language.JAVA
              && !deadlock.runsInitialiser(index)
          ? Blame.BY_CHANCE
          : Blame.forHolding(waitForIt.resource());
    }
    return deadlock.threads().get(index).isStartingOrExiting() ? Blame.STARTS_OR_EXITS : Blame.NONE;
  }
}
