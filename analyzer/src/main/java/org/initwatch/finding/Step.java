package org.initwatch.finding;

import java.util.List;

/**
 * One link in the chain that leads to a fault. Names that are not known are empty.
 *
 * @param thread an index into the finding's threads
 * @param function by which the subject was entered
 * @param callee the function that it calls
 * @param breakHere whether this is the best place to break the cycle
 */
public record Step(
    int thread,
    Role role,
    Subject subject,
    String function,
    String callee,
    List<Act> acts,
    String file,
    int line,
    boolean breakHere) {

  /** A step's part in the cycle. */
  public enum Role {
    /** Leads from one of the others to the next. */
    CALLS,
    /** Takes what a thread of the cycle waits for. */
    HOLDS,
    /** Where the thread stops. */
    WAITS
  }

  /** A step with no place in code. */
  public static Step of(int thread, Role role, Subject subject, Act... acts) {
    return new Step(thread, role, subject, "", "", List.of(acts), "", 0, false);
  }

  public Step in(String name) {
    return new Step(thread, role, subject, name, callee, acts, file, line, breakHere);
  }

  public Step calling(String name, String called) {
    return new Step(thread, role, subject, name, called, acts, file, line, breakHere);
  }

  public Step at(String sourceFile, int sourceLine) {
    return new Step(
        thread, role, subject, function, callee, acts, sourceFile, sourceLine, breakHere);
  }

  public Step with(List<Act> others) {
    return new Step(thread, role, subject, function, callee, others, file, line, breakHere);
  }

  public Step asBreak() {
    return new Step(thread, role, subject, function, callee, acts, file, line, true);
  }
}
