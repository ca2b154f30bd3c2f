package org.initwatch.explain;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.Runtimes;

/** Steps, acts and resources in words. */
public final class StepWords {
  /** These have the function before them as their subject, and the others the library. */
  private static final Set<Act.Verb> OF_THE_FUNCTION =
      EnumSet.of(
          Act.Verb.HOLDS_AS_IT_WAITS,
          Act.Verb.TAKES,
          Act.Verb.WOULD_WAIT,
          Act.Verb.WOULD_WAIT_TO_LINK);

  private StepWords() {}

  /** Who acts, such as {@code libblas.so.3 constructor}. */
  public static String subject(Step step) {
    Subject subject = step.subject();
    if (subject instanceof Subject.Code code) {
      return code.name();
    } else if (subject instanceof Subject.InProgress inProgress) {
      return Titles.of(inProgress.operation());
    } else if (subject instanceof Subject.Destructor destructor) {
      return destructor.library() + " destructor";
    } else if (subject instanceof Subject.MoreConstructors more) {
      return more.count() + " more constructors";
    }
    return subject instanceof Subject.Earlier ? "earlier" : "any constructor that does";
  }

  /** What they do, such as {@code calls omp_get_num_places}. */
  public static String action(Step step) {
    String text = (step.function() + call(step.callee())).strip();
    for (Act act : step.acts()) {
      boolean isOfFunction = OF_THE_FUNCTION.contains(act.verb()) || text.equals(step.function());
      text += (text.isEmpty() ? "" : isOfFunction ? " " : ", ") + of(act.withoutTaker());
    }
    return text;
  }

  private static String call(String callee) {
    return callee.startsWith(Frame.IMPORT)
        ? " imports " + callee.substring(Frame.IMPORT.length())
        : callee.isEmpty() ? "" : " calls " + callee;
  }

  /** What a thread does, and whether it has the interpreter meanwhile. */
  public static String doing(Finding.Actor actor) {
    return Stream.concat(Stream.of(actor.doing()), actor.holds().stream())
        .map(StepWords::of)
        .collect(Collectors.joining(", and "));
  }

  /** Such as {@code train.py:42}; empty if the file is not known. */
  public static String place(String file, int line) {
    return file.isEmpty() ? "" : Runtimes.shortPath(file) + (line > 0 ? ":" + line : "");
  }

  public static String of(Act act) {
    boolean isStartUp = act.resource() == Resource.RUNTIME_START;
    return switch (act.verb()) {
      case RUNS -> "is running";
      case WAITS -> "waits for " + awaited(act);
      case WAITS_A_WHILE -> "waits for " + awaited(act) + ", with a time limit";
      case SPINS -> isStartUp ? "spins on its init lock" : "spins on " + awaited(act);
      case SLEEPS -> "sleeps in " + act.name();
      case POLLS -> "polls " + act.name();
      case RETRIES -> "tries " + act.name() + " again and again";
      case WAITS_FOR_RANKS -> "waits for other ranks in " + act.name();
      case IS_STOPPED -> "is stopped";
      case IDLES -> "is " + (act.name().isEmpty() ? "idle" : act.name());
      case IS_UNSEEN -> "is in a state that could not be read";
      case HOLDS, HOLDS_AS_IT_WAITS ->
          isStartUp ? "starts up, holds its init lock" : "holds " + resource(act);
      case HAS_NOT_RETURNED -> "has not returned";
      case RUNS_PENDING_CONSTRUCTORS -> "still loading: pending constructors run";
      case RUNS_EXIT_HANDLERS -> "runs the exit handlers";
      case FORKS -> "forks this process";
      case GETS_SIGNAL -> "gets " + Signals.crashName(act.number());
      case DIED -> "got " + Signals.name(act.number());
      case NEEDS -> "needs " + act.name();
      case COULD_NOT_START -> "could not start";
      case STARTED -> "started " + act.name();
      case DID_NOT_CALL -> "did not need " + act.name() + "'s start-up";
      case TAKES -> "takes " + resource(act);
      case WOULD_WAIT ->
          "would wait for " + (isJoin(act) ? "thread " + act.number() : resource(act));
      case WOULD_WAIT_TO_LINK ->
          "would wait for " + resource(act) + " as the JVM looks up native code";
      case WOULD_WAIT_FOR_EVER -> "would wait for ever for " + resource(act);
    };
  }

  private static boolean isJoin(Act act) {
    return act.resource() == Resource.THREAD && act.number() != 0;
  }

  private static String awaited(Act act) {
    if (act.resource().kind() == Resource.Kind.INTERPRETER_LOCK && !act.name().isEmpty()) {
      return resource(act) + ", which \"" + act.name() + "\" holds";
    }
    return isJoin(act)
        ? "thread " + (act.name().isEmpty() ? act.number() : '"' + act.name() + '"') + " to end"
        : resource(act);
  }

  /** "the loader lock", "mutex stats_lock", "a semaphore". */
  static String resource(Act act) {
    Act.Mark mark = act.mark();
    String text = unmarked(act) + (mark.ordinal() > 0 ? " #" + mark.ordinal() : "");
    if (mark.code().isEmpty()) {
      return mark.ordinal() > 0 ? text.replaceFirst("^an? ", "") : text;
    }
    return text.replaceFirst("^an? ", mark.ordinal() > 0 ? "" : "the ")
        + (mark.isMaker() ? " made in " : " taken in ")
        + mark.code()
        + (mark.file().isEmpty() ? "" : " at " + place(mark.file(), mark.line()));
  }

  private static String unmarked(Act act) {
    Resource resource = act.resource();
    if (resource == Resource.RUNTIME_START) {
      return act.name() + "'s start-up";
    }
    if (resource == Resource.RUNTIME_LOCK) {
      return Naming.resource("an", "internal lock", act.name());
    }
    // Where no runtime of this release knows it, its own name says most.
    String noun =
        resource == Resource.SPIN_FLAG
            ? "flag"
            : resource.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return Runtimes.describe(resource, act.name())
        .orElseGet(() -> Naming.resource("a", noun, act.name()));
  }
}
