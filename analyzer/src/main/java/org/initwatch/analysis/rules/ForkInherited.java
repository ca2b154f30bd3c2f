package org.initwatch.analysis.rules;

import java.util.List;
import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.waits.Node;
import org.initwatch.event.Event;
import org.initwatch.finding.Advice;
import org.initwatch.finding.RuleId;
import org.initwatch.runtime.Stacks;

/** A forked child waits for something that a thread of its parent had. */
final class ForkInherited implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.FORK_INHERITED;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    Node last = deadlock.last();
    Event.Snapshot snapshot = last.process().snapshot();
    return !deadlock.isClosed()
        && snapshot.forked()
        && !snapshot.idlesOnItsOwn()
        && (last.isOrphaned() || deadlock.threads().size() == 1)
        && !Stacks.reentersThroughLoader(last.frames());
  }

  // The child is the victim.
  @Override
  public Line breakPoint(Deadlock deadlock) {
    return deadlock
        .stories()
        .get(0)
        .beginsAtFork()
        .orElseGet(() -> BreakPoints.inMostBlamed(deadlock));
  }

  @Override
  public List<Advice.Trigger> triggers(Deadlock deadlock) {
    return Triggers.leftBehind(
        deadlock.last().process().snapshot().background(), deadlock.last().waiting());
  }
}
