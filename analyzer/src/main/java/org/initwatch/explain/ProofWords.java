package org.initwatch.explain;

import org.initwatch.event.Event;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;

/** What {@code prove} made of a finding, in words. All are empty for one that it has not seen. */
public final class ProofWords {
  private ProofWords() {}

  public static String result(Finding finding) {
    Event.Trial trial = finding.trial();
    if (trial == null) {
      return "";
    }
    String failed =
        "not reproduced in " + trial.runs() + (trial.runs() == 1 ? " run: " : " runs: ");
    return switch (trial.attempt()) {
      case LEFT_OUT, HAPPENED -> "";
      case ACCEPTED -> "not tried: the baseline accepts it";
      case NOT_A_SCHEDULE ->
          "not tried: it depends on which libraries are loaded, and no delay can bring it about";
      case FIRST_RUN_HUNG -> "not tried: the first run did not get to its end";
      case INTERRUPTED -> "not tried: prove was interrupted";
      case OUT_OF_BUDGET -> "not tried: --budget had no room for another run";
      case NOT_REPEATABLE ->
          failed
              + "the command ended with another status before any thread was held. It must give the same result each time, and input from a pipe or a terminal is not repeated";
      case NEVER_IN_POSITION ->
          failed
              + "a thread never came to its place, so the program does not always take this order";
      case NEVER_TOGETHER ->
          failed
              + "the threads never stood at their places together, so something unseen may keep them apart";
      case MET_AND_PASSED ->
          failed + "the threads stood at their places together, and still went on";
      case STALLED ->
          failed
              + "with its threads delayed the command did not finish, but no deadlock was established";
      case OTHER_DEADLOCK ->
          finding.severity() == Verdict.HAZARD
              ? failed + "the command ended in another deadlock, " + trial.deadlock()
              : "it happened while threads were delayed for the hazard " + trial.fingerprint();
      case FORCED ->
          trial.suppliedThread()
              ? "forced with a second thread that initwatch supplied. This run used the classes from one thread; any program that first uses them from two can hang like this"
              : "forced by delaying the program's own threads, so it can happen in any run";
    };
  }

  /** What came of the workaround. */
  public static String remedy(Finding finding) {
    Event.Trial trial = finding.trial();
    if (trial == null
        || finding.severity() != Verdict.DEADLOCK
        || finding.advice().workaround() == null) {
      return "";
    }
    return switch (trial.remedy()) {
      case NOT_TRIED -> "not tried, for lack of time";
      case NOT_APPLIED -> "not tried: no main method of the command could make that call";
      case HELPED -> "it helped: with it the same run ended without a hang";
      case FAILED_OTHERWISE -> "with it the same run did not hang, but it failed in another way";
      case DID_NOT_FINISH -> "with it the same run showed no deadlock, but did not finish in time";
      case DID_NOT_HELP -> "it did not help: with it the same run ended in a deadlock too";
    };
  }

  /** The command that makes a forced deadlock happen again. */
  public static String command(Finding finding) {
    Event.Trial trial = finding.trial();
    return trial == null || finding.severity() != Verdict.DEADLOCK ? "" : trial.command();
  }
}
