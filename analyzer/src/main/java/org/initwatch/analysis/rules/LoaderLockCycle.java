package org.initwatch.analysis.rules;

import org.initwatch.event.Resource;
import org.initwatch.finding.RuleId;

/** One of the threads waits for a lock of the loader's. */
final class LoaderLockCycle implements DeadlockRule {
  @Override
  public RuleId id() {
    return RuleId.LOADER_CYCLE;
  }

  @Override
  public boolean matches(Deadlock deadlock) {
    return deadlock.awaited().stream().anyMatch(Resource::isLoaderLock);
  }
}
