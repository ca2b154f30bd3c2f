package org.initwatch.analysis.rules;

import org.initwatch.event.Resource;
import org.initwatch.finding.RuleId;

/** An exit handler waits for a thread that an exiting runtime has stopped. */
final class ExitWait implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.JVM_EXIT;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    return deadlock.isClosed()
        && deadlock.awaited().stream().anyMatch(resource -> resource.kind() == Resource.Kind.EXIT);
  }
}
