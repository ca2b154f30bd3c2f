package org.initwatch.analysis.rules;

import org.initwatch.finding.RuleId;

/** The last thread waits for something that has no owner, and nobody is left to release it. */
final class NoReleaser implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.NO_RELEASER;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    return !deadlock.isClosed();
  }
}
