package org.initwatch.prove;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Attempt;
import org.initwatch.event.Failure;
import org.initwatch.event.Remedy;
import org.initwatch.explain.AdviceWords;
import org.initwatch.explain.Headlines;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Verdict;
import org.initwatch.finding.Workaround;
import org.initwatch.policy.ExitStatus;
import org.initwatch.policy.Options;
import org.initwatch.report.Reports;
import org.initwatch.report.Told;
import org.initwatch.store.LogFolders;

/** Decides on the runs of {@code initwatch prove}, tells of its progress, and gives the verdict. */
public final class Prover {
  private final Launcher launcher;
  private final Options options;
  private final List<String> command;
  private final PrintStream err;
  private final Runs runs;
  private final List<Suspect> suspects = new ArrayList<>();
  private int firstStatus;
  private final Set<String> knownGaps = new HashSet<>();

  public Prover(Launcher launcher, Options options, List<String> command, PrintStream err) {
    this.launcher = launcher;
    this.options = options;
    this.command = command;
    this.err = err;
    this.runs = new Runs(launcher, options);
  }

  /** Returns the exit status, or 0 where that of the first run stands. */
  public int prove() {
    Runs.Ended first = runs.first();
    if (first.analysis().runs().isEmpty()) {
      LogFolders.remove(runs.folder());
      throw new Failure("the first run was not recorded, so there is nothing to prove");
    }
    firstStatus = first.status();
    first.analysis().gaps().forEach(gap -> knownGaps.add(gap.text()));
    gather(first);
    // Each gets its likeliest plan before any gets a second, since the budget may not do for all.
    while (suspects.stream().anyMatch(Suspect::isOpen)) {
      suspects.stream().filter(Suspect::isOpen).toList().forEach(this::attempt);
    }
    suspects.forEach(this::withdrawIfRepeated);
    suspects.forEach(this::tryWorkaround);
    sumUp();
    return report(
        runs.conclude(first, suspects.stream().map(each -> each.trial(command)).toList()));
  }

  private void gather(Runs.Ended first) {
    String only = options.values().get("only");
    boolean hung = first.analysis().verdict().compareTo(Verdict.HAZARD) < 0;
    for (Finding finding : first.analysis().findings()) {
      boolean isAccepted = options.baseline().entryFor(finding).isPresent();
      if (finding.severity() == Verdict.DEADLOCK && !isAccepted) {
        suspects.add(new Suspect(finding));
      } else if (finding.severity() == Verdict.HAZARD) {
        Suspect suspect = new Suspect(finding);
        suspects.add(suspect);
        if (only != null
            && finding.identities().stream().noneMatch(each -> each.fingerprint().equals(only))) {
          suspect.settle(Attempt.LEFT_OUT);
        } else if (isAccepted || hung) {
          suspect.settle(isAccepted ? Attempt.ACCEPTED : Attempt.FIRST_RUN_HUNG);
        }
      }
    }
    long open = suspects.stream().filter(Suspect::isOpen).count();
    if (open > 0) {
      say(
          open
              + (open == 1 ? " hazard" : " hazards")
              + " to try. The command runs again for each, with its output hidden.");
    } else if (only != null
        && suspects.stream().allMatch(each -> each.attempt() == Attempt.LEFT_OUT)) {
      say("this run did not show the hazard " + only + ".");
    } else if (suspects.isEmpty()) {
      say("this run showed no hazard to try.");
    }
  }

  private void attempt(Suspect suspect) {
    if (isCovered(suspect)) {
      suspect.settle(Attempt.LEFT_OUT);
    } else if (!canGoOn()) {
      suspect.settle(launcher.isInterrupted() ? Attempt.INTERRUPTED : Attempt.OUT_OF_BUDGET);
    } else {
      say(
          "%s %s (way %d of %d; %d s left)"
              .formatted(
                  numberOf(suspect),
                  Headlines.title(suspect.hazard),
                  suspect.runs() + 1,
                  suspect.planCount(),
                  runs.left().toSeconds()));
      Runs.Ended run = runs.further(suspect.nextPlan(), Launcher.NO_SETTING, false);
      if (launcher.isInterrupted() && run.findings(Verdict.DEADLOCK).isEmpty()) {
        suspect.settle(Attempt.INTERRUPTED);
        run.discard();
      } else {
        suspect.learn(run, firstStatus);
      }
      say(suspect.attempt() == Attempt.FORCED ? "    deadlocked" : "    not reproduced");
      run.analysis().gaps().stream()
          .filter(gap -> run.analysis().isWorthTelling(gap) && knownGaps.add(gap.text()))
          .forEach(gap -> say("    " + Headlines.describe(gap)));
    }
  }

  /** Whether it is a cycle of classes that has been forced or accepted as another hazard. */
  private boolean isCovered(Suspect suspect) {
    return suspect.hazard.facts() instanceof Facts.ClassCycle cycle
        && suspects.stream()
            .filter(other -> other.hazard.rule() != RuleId.CLASS_CYCLE)
            .filter(Suspect::isAccountedFor)
            .map(other -> Plans.classesOf(other.hazard))
            .anyMatch(
                classes ->
                    classes.contains(cycle.outer())
                        && cycle.walks().stream()
                            .anyMatch(walk -> classes.contains(walk.cycle().inner())));
  }

  /** A second thread may run into another cycle on its way to the one that it was meant for. */
  private void withdrawIfRepeated(Suspect suspect) {
    Finding deadlock = suspect.deadlock();
    if (suspect.hazard.rule() != RuleId.CLASS_CYCLE || deadlock == null) {
      return;
    }
    Set<String> classes = Plans.classesOf(deadlock);
    if (!classes.equals(Plans.classesOf(suspect.hazard))) {
      suspects.stream()
          .filter(other -> other.isAccountedFor() && classes.equals(Plans.classesOf(other.hazard)))
          .findFirst()
          .ifPresent(
              other -> {
                say(
                    numberOf(suspect)
                        + " ran into the cycle of "
                        + numberOf(other)
                        + ", which has to be fixed first.");
                suspect.withdraw();
              });
    }
  }

  private String numberOf(Suspect suspect) {
    return "[" + (suspects.indexOf(suspect) + 1) + "/" + suspects.size() + "]";
  }

  private boolean canGoOn() {
    return !launcher.isInterrupted() && runs.hasTime();
  }

  private void tryWorkaround(Suspect suspect) {
    Finding deadlock = suspect.deadlock();
    Workaround workaround = deadlock == null ? null : deadlock.advice().workaround();
    if (deadlock == null || workaround == null || !canGoOn()) {
      return;
    }
    say("trying the workaround " + AdviceWords.tryNow(deadlock));
    boolean callsFirst = workaround.kind() == Workaround.Kind.CALL_FIRST;
    boolean happened = suspect.attempt() == Attempt.HAPPENED;
    Runs.Ended run =
        runs.further(
            callsFirst ? suspect.lastPlan().callingFirst(workaround.value()) : suspect.lastPlan(),
            switch (workaround.kind()) {
              case SET -> workaround.name() + "=" + workaround.value();
              case UNSET -> workaround.name();
              case CALL_FIRST -> Launcher.NO_SETTING;
            },
            happened);
    suspect.remedy =
        launcher.isInterrupted()
            ? Remedy.NOT_TRIED
            : remedyOf(run, callsFirst, happened ? 0 : firstStatus);
    run.discard();
  }

  private static Remedy remedyOf(Runs.Ended run, boolean callsFirst, int usualStatus) {
    if (callsFirst && run.processes().noneMatch(process -> process.forcing().calledFirst())) {
      return Remedy.NOT_APPLIED;
    }
    return switch (run.analysis().verdict()) {
      case DEADLOCK -> Remedy.DID_NOT_HELP;
      case STALL -> Remedy.DID_NOT_FINISH;
      default ->
          run.status() == usualStatus || run.status() == 0
              ? Remedy.HELPED
              : Remedy.FAILED_OTHERWISE;
    };
  }

  private void sumUp() {
    List<Attempt> attempts =
        suspects.stream()
            .map(Suspect::attempt)
            .filter(each -> each != Attempt.LEFT_OUT && each != Attempt.HAPPENED)
            .toList();
    int forced = Collections.frequency(attempts, Attempt.FORCED);
    int accepted = Collections.frequency(attempts, Attempt.ACCEPTED);
    long tried = attempts.stream().filter(Attempt::wasTried).count();
    if (!attempts.isEmpty()) {
      say(
          "%d forced, %d not reproduced, %d not tried, %d accepted by the baseline."
              .formatted(forced, tried - forced, attempts.size() - tried - accepted, accepted));
    }
  }

  private int report(Analysis analysis) {
    int status = Reports.publishNews(analysis, options, err, new Told());
    if (runs.isTemporary() && analysis.findings().isEmpty()) {
      LogFolders.remove(runs.folder());
    } else if (runs.isTemporary()) {
      err.println("initwatch: the logs are kept in " + runs.folder());
    }
    return status == 0 && Reports.isTooIncomplete(analysis, options)
        ? ExitStatus.INCOMPLETE
        : status;
  }

  private void say(String text) {
    err.println("initwatch prove: " + text);
    err.flush();
  }
}
