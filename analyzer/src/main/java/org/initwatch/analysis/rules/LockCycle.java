package org.initwatch.analysis.rules;

import org.initwatch.finding.RuleId;

/** Each thread is known to own what the one before it waits for. */
final class LockCycle implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.LOCK_CYCLE;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    return deadlock.isClosed();
  }
}
