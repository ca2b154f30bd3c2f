package org.initwatch.analysis.rules;

import org.initwatch.finding.RuleId;

/** The threads wait for each other through an initialisation. */
final class InitCycle implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.INIT_CYCLE;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    return deadlock.involvesStartUp();
  }
}
