package org.initwatch.finding;

import java.util.List;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;

/**
 * One fault.
 *
 * @param origins the processes it was found in; stacks and steps are those of the first
 * @param threads the threads that take part; steps refer to them by index
 * @param steps in the order in which they lead to the fault
 * @param bystanders threads that are held up by the fault without being part of it
 */
public record Finding(
    Verdict severity,
    RuleId rule,
    Evidence evidence,
    String fingerprint,
    Facts facts,
    List<Origin> origins,
    List<String> participants,
    List<Actor> threads,
    List<Step> steps,
    List<Actor> bystanders,
    Advice advice) {

  /** A process. The rank is -1 outside a job, and the test is empty when none was running. */
  public record Origin(String program, int pid, String host, int rank, String test) {}

  /** A thread, what it is doing, and its stack, innermost frame first. */
  public record Actor(int tid, String name, Act doing, List<Frame> stack) {
    public static Actor of(ThreadSample thread) {
      return new Actor(thread.tid(), thread.name(), Act.of(thread.waiting()), thread.frames());
    }
  }

  public Finding withOrigins(List<Origin> all) {
    return new Finding(
        severity,
        rule,
        evidence,
        fingerprint,
        facts,
        all,
        participants,
        threads,
        steps,
        bystanders,
        advice);
  }
}
