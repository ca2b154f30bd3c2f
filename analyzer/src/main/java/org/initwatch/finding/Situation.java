package org.initwatch.finding;

import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Resource;
import org.initwatch.model.Span;

/**
 * As much of a fault as a runtime needs to give advice.
 *
 * @param hasHappened false for a prediction
 * @param awaited what each of its threads waits for
 * @param activities what they are in the middle of, outermost first
 * @param className one whose initialisation is awaited, or empty
 * @param runsScript whether a script is on one of their stacks
 * @param cause that of a stall, whose waits are given only if they form a cycle
 */
public record Situation(
    RuleId rule,
    boolean hasHappened,
    List<Resource> awaited,
    List<Activity> activities,
    String className,
    boolean runsScript,
    Cause.Kind cause) {

  /** For a fault in which no thread waits. */
  public static Situation of(RuleId rule, boolean hasHappened, List<Span> spans) {
    return new Situation(
        rule,
        hasHappened,
        List.of(),
        spans.stream().map(Span::activity).toList(),
        "",
        false,
        Cause.Kind.UNKNOWN);
  }
}
