package org.initwatch.analysis.rules;

import java.util.List;
import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.story.Story;
import org.initwatch.event.Activity;
import org.initwatch.event.Frame;
import org.initwatch.finding.RuleId;
import org.initwatch.runtime.Stacks;

/** A thread is back in an initialisation of its own, through a load or by plain recursion. */
final class InitReentry implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.INIT_REENTRY;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    return deadlock.waitsForItself()
        && (cameThroughLoad(deadlock)
            || (deadlock.involvesStartUp() && !deadlock.last().reentersLibrary()));
  }

  private static boolean cameThroughLoad(Deadlock deadlock) {
    List<Frame> frames = deadlock.last().frames();
    Story story = deadlock.stories().get(0);
    return (Stacks.reentersThroughLoader(frames) && frames.stream().noneMatch(Stacks::isExit))
        || story.lines().stream()
            .skip(story.indexOfHold() + 1L)
            .anyMatch(line -> line.is(Activity::isLoad));
  }

  @Override
  public Line breakPoint(Deadlock deadlock) {
    return BreakPoints.atReentry(deadlock);
  }
}
