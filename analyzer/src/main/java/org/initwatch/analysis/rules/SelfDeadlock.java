package org.initwatch.analysis.rules;

import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.waits.Node;
import org.initwatch.finding.RuleId;
import org.initwatch.runtime.Stacks;

/** A thread wants a lock that it holds, or waits in a function that it is already in. */
final class SelfDeadlock implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.SELF_WAIT;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    Node node = deadlock.last();
    return deadlock.waitsForItself()
        && (deadlock.isClosed()
            || (Stacks.reentersFunction(node.frames()) && !node.isHandlerThread()));
  }

  @Override
  public Line breakPoint(Deadlock deadlock) {
    return BreakPoints.atReentry(deadlock);
  }
}
