package org.initwatch.prove;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.initwatch.analysis.ForcedDeadlock;
import org.initwatch.event.Attempt;
import org.initwatch.event.Event;
import org.initwatch.event.Printable;
import org.initwatch.event.Remedy;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.store.LogFolders;
import org.jspecify.annotations.Nullable;

/** One hazard, with the plans that are still to try and how far the others got. */
final class Suspect {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

  final Finding hazard;
  private final List<Plan> plans;
  private final List<Path> kept = new ArrayList<>();
  private int runs;
  private Attempt attempt = Attempt.LEFT_OUT;
  private boolean isSettled;
  private @Nullable Finding deadlock;
  Remedy remedy = Remedy.NOT_TRIED;

  /** For a deadlock of the first run too, which has only its workaround to try. */
  Suspect(Finding finding) {
    hazard = finding;
    plans = Plans.of(finding);
    if (finding.severity() == Verdict.DEADLOCK) {
      deadlock = finding;
      settle(Attempt.HAPPENED);
    } else if (plans.isEmpty()) {
      settle(Attempt.NOT_A_SCHEDULE);
    }
  }

  /** Ends its trial. What a run has shown outranks a reason to make no more. */
  void settle(Attempt how) {
    attempt = attempt.wasTried() && how != Attempt.LEFT_OUT ? attempt : how;
    isSettled = true;
  }

  boolean isOpen() {
    return !isSettled;
  }

  /** Whether it has been forced, or a review has accepted it. */
  boolean isAccountedFor() {
    return attempt == Attempt.FORCED || attempt == Attempt.ACCEPTED;
  }

  Attempt attempt() {
    return attempt;
  }

  int runs() {
    return runs;
  }

  int planCount() {
    return plans.size();
  }

  Plan nextPlan() {
    return plans.get(runs);
  }

  /** The one that it was last run with. */
  Plan lastPlan() {
    return runs == 0 ? Plan.NONE : plans.get(runs - 1);
  }

  @Nullable Finding deadlock() {
    return deadlock;
  }

  /** Takes the result of its next plan, and keeps that run's log only if it has a deadlock. */
  void learn(Runs.Ended run, int usualStatus) {
    List<Finding> deadlocks = run.findings(Verdict.DEADLOCK);
    Optional<Finding> forced =
        deadlocks.stream().filter(each -> hasHeldThread(each, run)).findFirst();
    Attempt now =
        forced.isPresent()
            ? Attempt.FORCED
            : !deadlocks.isEmpty() ? Attempt.OTHER_DEADLOCK : howFar(run, usualStatus);
    if (now == Attempt.OUT_OF_BUDGET) {
      settle(now);
      run.discard();
      return;
    }
    runs++;
    attempt = now.compareTo(attempt) > 0 ? now : attempt;
    deadlock =
        forced
            .map(each -> ForcedDeadlock.applied(each, hazard))
            .or(() -> deadlocks.stream().findFirst())
            .orElse(deadlock);
    isSettled = forced.isPresent() || attempt == Attempt.NOT_REPEATABLE || runs == plans.size();
    if (deadlocks.isEmpty()) {
      run.discard();
    } else {
      kept.add(run.folder());
    }
  }

  /** For one whose deadlock is that of another hazard. */
  void withdraw() {
    kept.forEach(LogFolders::remove);
    deadlock = null;
    settle(Attempt.LEFT_OUT);
  }

  private static boolean hasHeldThread(Finding deadlock, Runs.Ended run) {
    return run.processes()
        .anyMatch(
            process ->
                deadlock.threads().stream()
                    .anyMatch(thread -> process.forcing().wasInPosition(thread.tid())));
  }

  private Attempt howFar(Runs.Ended run, int usualStatus) {
    if (!run.findings(Verdict.STALL).isEmpty()) {
      return run.wasCutByBudget() ? Attempt.OUT_OF_BUDGET : Attempt.STALLED;
    }
    if (run.status() != usualStatus
        && run.processes().allMatch(process -> process.forcing().partiesInPosition() == 0)) {
      return Attempt.NOT_REPEATABLE;
    }
    if (run.processes().anyMatch(process -> process.forcing().hasMet())) {
      return Attempt.MET_AND_PASSED;
    }
    return run.processes()
            .anyMatch(process -> process.forcing().partiesInPosition() >= nextPlan().partyCount())
        ? Attempt.NEVER_TOGETHER
        : Attempt.NEVER_IN_POSITION;
  }

  Event.Trial trial(List<String> command) {
    Finding found = deadlock;
    boolean needsCommand = found != null && attempt != Attempt.HAPPENED;
    return new Event.Trial(
        hazard.fingerprint(),
        attempt,
        found == null ? "" : found.fingerprint(),
        found == null ? 0 : found.origins().get(0).pid(),
        runs,
        lastPlan().suppliesThread(),
        remedy,
        needsCommand
            ? command.stream()
                .map(Suspect::quoted)
                .collect(
                    Collectors.joining(
                        " ", "initwatch prove --only " + hazard.fingerprint() + " -- ", ""))
            : "");
  }

  /** For a shell. A control character needs the form that bash and zsh have for escapes. */
  static String quoted(String word) {
    if (PLAIN_WORD.matcher(word).matches()) {
      return word;
    }
    return Printable.of(word).equals(word)
        ? "'" + word.replace("'", "'\\''") + "'"
        : "$'" + Printable.of(word.replace("\\", "\\\\").replace("'", "\\'")) + "'";
  }
}
