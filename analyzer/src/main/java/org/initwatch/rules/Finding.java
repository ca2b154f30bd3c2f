package org.initwatch.rules;

import java.util.List;
import org.initwatch.event.Frame;

/**
 * One fault.
 *
 * @param rule an id from {@link Explanation}
 * @param origins the processes it was found in; stacks and steps are those of the first
 * @param threads the threads that take part; steps refer to them by index
 * @param steps in the order in which they lead to the fault
 * @param bystanders threads that are held up by the fault without being part of it
 */
public record Finding(
    Verdict severity,
    String rule,
    Evidence evidence,
    String fingerprint,
    String summary,
    List<Origin> origins,
    List<String> participants,
    List<Actor> threads,
    List<Step> steps,
    List<Actor> bystanders,
    Advice advice) {

  /** A process. The rank is -1 outside a job, and the test is empty when none was running. */
  public record Origin(String program, int pid, String host, int rank, String test) {}

  /** A thread, what it is doing, and its stack, innermost frame first. */
  public record Actor(int tid, String name, String doing, List<Frame> stack) {}

  /**
   * One line of the story.
   *
   * @param subject who acts, such as {@code libblas.so.3 constructor}
   * @param action what they do, such as {@code calls omp_get_num_places}
   * @param file the source file, or empty
   * @param breakHere whether this is the best place to break the cycle
   */
  public record Step(
      int thread,
      Role role,
      String subject,
      String action,
      String file,
      int line,
      boolean breakHere) {

    Step asBreak() {
      return new Step(thread, role, subject, action, file, line, true);
    }
  }

  /** A step's part in the cycle. */
  public enum Role {
    /** Leads from one of the others to the next. */
    CALLS,
    /** Takes what a thread of the cycle waits for. */
    HOLDS,
    /** Where the thread stops. */
    WAITS
  }

  /** What to do. {@code tryNow} is a workaround that needs no rebuild, or empty. */
  public record Advice(String fix, String tryNow, List<String> triggers) {}

  Finding withOrigins(List<Origin> all) {
    return new Finding(
        severity,
        rule,
        evidence,
        fingerprint,
        summary,
        all,
        participants,
        threads,
        steps,
        bystanders,
        advice);
  }
}
