package org.initwatch.analysis.rules;

import java.util.List;
import org.initwatch.analysis.story.Line;
import org.initwatch.finding.Advice;
import org.initwatch.finding.RuleId;

/**
 * One kind of deadlock. It sees only those that no rule before it in {@link DeadlockRules} took.
 */
interface DeadlockRule {
  RuleId id();

  boolean matches(Deadlock deadlock);

  default Line breakPoint(Deadlock deadlock) {
    return BreakPoints.inMostBlamed(deadlock);
  }

  default List<Advice.Trigger> triggers(Deadlock deadlock) {
    return List.of();
  }
}
