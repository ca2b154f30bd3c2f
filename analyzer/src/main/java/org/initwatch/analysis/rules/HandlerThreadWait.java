package org.initwatch.analysis.rules;

import org.initwatch.analysis.story.Line;
import org.initwatch.finding.RuleId;

/** A library's own thread waits, in a callback, for work that only it can do. */
final class HandlerThreadWait implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.HANDLER_THREAD;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    return deadlock.last().isHandlerThread();
  }

  @Override
  public Line breakPoint(Deadlock deadlock) {
    return BreakPoints.atReentry(deadlock);
  }
}
