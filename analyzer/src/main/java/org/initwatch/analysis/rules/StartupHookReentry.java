package org.initwatch.analysis.rules;

import org.initwatch.analysis.story.Line;
import org.initwatch.finding.RuleId;

/** A runtime that is starting has called a hook, which calls the runtime. */
final class StartupHookReentry implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.STARTUP_HOOK;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    return deadlock.waitsForItself()
        && deadlock.involvesStartUp()
        && deadlock.last().reentersLibrary();
  }

  @Override
  public Line breakPoint(Deadlock deadlock) {
    return BreakPoints.atReentry(deadlock);
  }
}
