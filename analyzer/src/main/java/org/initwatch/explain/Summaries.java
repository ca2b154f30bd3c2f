package org.initwatch.explain;

import java.util.List;
import java.util.stream.Collectors;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.finding.Act;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;

/** Says in a sentence or two what a finding is. */
public final class Summaries {
  private static final int LISTED_RESOURCES = 6;

  private Summaries() {}

  public static String of(Finding finding) {
    Facts facts = finding.facts();
    if (facts instanceof Facts.Deadlock deadlock) {
      return deadlock(finding, deadlock);
    } else if (facts instanceof Facts.Crash crash) {
      return crash(crash);
    } else if (facts instanceof Facts.Stall stall) {
      return occasion(stall) + " " + CauseWords.cause(finding, stall);
    } else if (facts instanceof Facts.MissingLibrary missing) {
      return "The program could not start: %s was not found. It is needed by %s."
          .formatted(missing.name(), missing.neededBy());
    } else if (facts instanceof Facts.NearMiss miss) {
      return "%s ran another load's pending constructors in the middle of %s's start-up. One that needed that start-up would hang."
          .formatted(Titles.of(miss.load()), miss.runtime());
    }
    if (facts instanceof Facts.ClassCycle cycle) {
      return "The initialisers of %s and %s need each other, so two threads can deadlock in them."
          .formatted(cycle.outer(), cycle.walks().get(0).cycle().inner());
    }
    return schedule(finding.rule(), ((Facts.Schedule) facts).takes());
  }

  private static String deadlock(Finding finding, Facts.Deadlock facts) {
    List<Finding.Actor> threads = finding.threads();
    Finding.Actor last = threads.get(threads.size() - 1);
    String who =
        "Thread \"" + last.name() + "\"" + (threads.size() > 1 ? " (" + last.tid() + ")" : "");
    String what = StepWords.resource(last.doing());
    return switch (finding.rule()) {
      case FORK_INHERITED ->
          "This forked child waits for "
              + what
              + " that only a thread of its parent could release.";
      case HANDLER_THREAD ->
          "%s is the handler thread of %s, and waits in a callback for work that only it can do."
              .formatted(who, facts.waitingLibrary());
      case SELF_WAIT, INIT_REENTRY, STARTUP_HOOK ->
          who + " waits for " + what + howItWaitsForItself(facts, last.doing().resource());
      default ->
          facts.closed()
              ? cycle(threads)
              : who + " waits for " + what + whyNobodyReleases(facts, threads.size());
    };
  }

  private static String howItWaitsForItself(Facts.Deadlock facts, Resource awaited) {
    if (!facts.closed()) {
      return " in a library that it has entered twice.";
    }
    return awaited.isInitialisation() ? ", which it began itself." : ", which it holds itself.";
  }

  private static String whyNobodyReleases(Facts.Deadlock facts, int threads) {
    if (facts.ownerHasEnded()) {
      return ", whose owner has ended.";
    }
    return threads == 1
        ? ", and no thread is left that could release it."
        : ", and holds up the only threads that could release it.";
  }

  private static String cycle(List<Finding.Actor> threads) {
    return threads.size() + " threads wait for each other, through " + resources(threads) + ".";
  }

  static String resources(List<Finding.Actor> threads) {
    return threads.stream()
        .map(Finding.Actor::doing)
        .map(Summaries::link)
        .distinct()
        .limit(LISTED_RESOURCES)
        .collect(Collectors.collectingAndThen(Collectors.toList(), Summaries::listed));
  }

  private static String link(Act act) {
    if (act.resource() == Resource.THREAD) {
      return "a join";
    } else if (act.resource().kind() == Resource.Kind.CHILD) {
      return "a wait for a child";
    }
    return act.resource() == Resource.FUTEX && act.verb() == Act.Verb.SLEEPS
        ? act.name()
        : StepWords.resource(act).replaceFirst("^(room in|data from) ", "");
  }

  private static String listed(List<String> items) {
    int last = items.size() - 1;
    return last < 1
        ? String.join("", items)
        : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
  }

  private static String crash(Facts.Crash crash) {
    return Signals.crashName(crash.signal())
        + " during "
        + Titles.of(crash.during())
        + (crash.uninitialised().isEmpty()
            ? "."
            : ": " + crash.uninitialised() + " was called before its own constructor had run.");
  }

  /** Why a stall is reported, without its cause. */
  public static String occasion(Facts.Stall stall) {
    double seconds = stall.millis() / 1000.0;
    return switch (stall.occasion()) {
          case TIME_LIMIT -> "Not finished after " + seconds + " s";
          case NO_PROGRESS, SUSPICION -> "No progress for " + seconds + " s";
          case ATTACH -> "This is where it stands";
          case CORE -> "This is where it stood when the core was written";
        }
        + (stall.awaitsAlarm()
            ? ". It would be a deadlock, but for an alarm or timer whose handler may yet end the wait."
            : "; no deadlock was established.")
        + (stall.occasion() == Facts.Stall.Occasion.SUSPICION ? " It is left running." : "")
        + (stall.open().isEmpty()
            ? ""
            : stall.open().stream()
                .map(Titles::of)
                .collect(Collectors.joining(" > ", " Still open: ", ".")));
  }

  private static String schedule(RuleId rule, List<Act> takes) {
    String locks = listed(takes.stream().map(StepWords::resource).toList());
    if (rule == RuleId.STATIC_GIVES_UP) {
      return "A thread gave up %s while it held %s. A second thread that ran the same code would deadlock with it."
          .formatted(StepWords.resource(takes.get(1)), StepWords.resource(takes.get(0)));
    }
    return rule == RuleId.JOIN_UNDER_LOCK
        ? "A thread waits for another under " + locks + ", which the other uses too."
        : takes.size() + " threads take " + locks + " in an order that can deadlock.";
  }
}
