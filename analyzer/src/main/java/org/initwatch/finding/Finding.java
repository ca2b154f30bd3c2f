package org.initwatch.finding;

import java.util.List;
import java.util.stream.Stream;
import org.initwatch.event.Attempt;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.jspecify.annotations.Nullable;

/**
 * One fault.
 *
 * @param origins the processes it was found in; stacks and steps are those of the first
 * @param threads the threads that take part; steps refer to them by index
 * @param steps in the order in which they lead to the fault
 * @param bystanders threads that are held up by the fault without being part of it
 * @param formerView what stored baselines know it by, such as without its script's frames
 * @param trial what {@code prove} made of it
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
    Advice advice,
    Identity formerView,
    Event.@Nullable Trial trial) {

  /** For one that no script has a part in. */
  public Finding(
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
    this(
        severity,
        rule,
        evidence,
        fingerprint,
        facts,
        origins,
        participants,
        threads,
        steps,
        bystanders,
        advice,
        new Identity(fingerprint, participants),
        null);
  }

  /** What a baseline's entry is matched against. */
  public record Identity(String fingerprint, List<String> participants) {
    public static Identity of(RuleId rule, List<String> participants, List<String> details) {
      return new Identity(Fingerprints.of(rule, participants, details), participants);
    }
  }

  /**
   * A process. The rank is -1 outside a job, and the test is empty when none was running.
   *
   * @param core the name of the core file that it is known from, or empty
   */
  public record Origin(
      String program,
      int pid,
      String host,
      int rank,
      boolean isExecutor,
      String test,
      String core) {
    public Origin running(String other) {
      return new Origin(other, pid, host, rank, isExecutor, test, core);
    }
  }

  /**
   * A thread, what it is doing, and its stack, innermost frame first.
   *
   * @param holds the interpreter's lock, if it has that
   * @param pid that of its process, if that is not the finding's; otherwise zero
   */
  public record Actor(
      int tid,
      String name,
      Act doing,
      List<Frame> stack,
      List<Act> holds,
      int pid,
      String program) {
    public Actor {
      stack = stack.stream().map(Frame::shown).toList();
    }

    public Actor(int tid, String name, Act doing, List<Frame> stack) {
      this(tid, name, doing, stack, List.of(), 0, "");
    }

    public Actor doing(Act other) {
      return new Actor(tid, name, other, stack, holds, pid, program);
    }

    public Actor in(int otherPid, String otherProgram) {
      return new Actor(tid, name, doing, stack, holds, otherPid, otherProgram);
    }

    public static Actor of(ThreadSample thread) {
      return new Actor(
          thread.tid(),
          thread.name(),
          Act.of(thread.waiting()),
          thread.shownFrames(),
          thread.holds().stream()
              .filter(hold -> hold.resource().kind() == Resource.Kind.INTERPRETER_LOCK)
              .map(hold -> Act.of(Act.Verb.HOLDS, hold.resource(), ""))
              .toList(),
          0,
          "");
    }
  }

  /** Its own first. */
  public List<Identity> identities() {
    return Stream.of(new Identity(fingerprint, participants), formerView).distinct().toList();
  }

  public Finding withOrigins(List<Origin> all) {
    return with(facts, all);
  }

  public Finding withFacts(Facts other) {
    return with(other, origins);
  }

  /** A forced deadlock goes by its hazard's fingerprint, so that one entry accepts both. */
  public Finding after(Event.Trial proof) {
    return new Finding(
        severity,
        rule,
        evidence,
        proof.attempt() == Attempt.FORCED ? proof.fingerprint() : fingerprint,
        facts,
        origins,
        participants,
        threads,
        steps,
        bystanders,
        advice,
        formerView,
        proof);
  }

  public Finding retold(Advice otherAdvice, List<Actor> otherThreads, List<Step> otherSteps) {
    return new Finding(
        severity,
        rule,
        evidence,
        fingerprint,
        facts,
        origins,
        participants,
        otherThreads,
        otherSteps,
        bystanders,
        otherAdvice,
        formerView,
        trial);
  }

  private Finding with(Facts otherFacts, List<Origin> all) {
    return new Finding(
        severity,
        rule,
        evidence,
        fingerprint,
        otherFacts,
        all,
        participants,
        threads,
        steps,
        bystanders,
        advice,
        formerView,
        trial);
  }
}
