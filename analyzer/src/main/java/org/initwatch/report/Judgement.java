package org.initwatch.report;

import java.nio.file.Path;
import java.util.List;
import org.initwatch.event.Event;
import org.initwatch.event.Printable;
import org.initwatch.rules.Analysis;
import org.initwatch.rules.Explanation;
import org.initwatch.rules.Finding;
import org.initwatch.rules.Verdict;

/** What {@code --fail-on} and the baseline make of an analysis. Every format takes it from here. */
record Judgement(Analysis analysis, Options options) {

  /** What a finding means for the run. */
  enum Standing {
    FAILS,
    /** The command did not start or did not finish, and the exit status says that instead. */
    UNFINISHED,
    /** Milder than {@code --fail-on}. */
    TOLERATED,
    ACCEPTED
  }

  Standing standing(Finding finding) {
    if (!acceptedBy(finding).isEmpty()) {
      return Standing.ACCEPTED;
    }
    // A program that lacks a library ends with the loader's 127, which says more than 66 would.
    if (finding.severity() == Verdict.STALL
        || finding.rule().equals(Explanation.MISSING_LIBRARY.id())) {
      return Standing.UNFINISHED;
    }
    return options.failOn() == Options.FailOn.HAZARD
            || (options.failOn() == Options.FailOn.DEADLOCK && finding.severity() != Verdict.HAZARD)
        ? Standing.FAILS
        : Standing.TOLERATED;
  }

  /** The baseline's line that accepts the finding, or the baseline being written; else empty. */
  String acceptedBy(Finding finding) {
    Path written = options.outputs().get(Options.Output.WRITE_BASELINE);
    return options
        .baseline()
        .entryFor(finding)
        .map(options.baseline()::placeOf)
        .orElse(
            written != null && Baseline.canAccept(finding) ? Printable.of(written.toString()) : "");
  }

  boolean isError(Finding finding) {
    Standing standing = standing(finding);
    return standing == Standing.FAILS || standing == Standing.UNFINISHED;
  }

  String describeAccepted(Finding finding) {
    return "accepted by " + acceptedBy(finding) + ": " + title(finding);
  }

  List<Baseline.Entry> unmatchedEntries() {
    return options.baseline().unmatched(analysis.findings());
  }

  String describeUnmatched(Baseline.Entry entry) {
    return options.baseline().placeOf(entry)
        + ": "
        + Printable.of(entry.text())
        + " matches no finding of this run. Remove it if the fault is fixed.";
  }

  /** Zero when the command's own status should stand. */
  int status() {
    // Findings come worst first, so a stall outranks a hazard and yields to a deadlock.
    for (Finding finding : analysis.findings()) {
      if (finding.severity() == Verdict.STALL) {
        return Reports.EXIT_TIMEOUT;
      }
      if (standing(finding) == Standing.FAILS) {
        return Reports.EXIT_FINDING;
      }
    }
    return 0;
  }

  /** Such as {@code hazard lock-order: liba.so, libb.so}. */
  static String title(Finding finding) {
    return finding.severity().word()
        + " "
        + finding.rule()
        + ": "
        + String.join(", ", finding.participants());
  }

  /** A few lines, for where there is no room for the report. */
  static String brief(Finding finding) {
    String test = finding.origins().get(0).test();
    return finding.summary()
        + (test.isEmpty() ? "" : "\nTest: " + test)
        + ("\nParticipants: " + String.join(", ", finding.participants()))
        + ("\nFix: " + finding.advice().fix())
        + ("\nFingerprint: " + finding.fingerprint());
  }

  /** The text report of one finding, without colour. */
  String text(Finding finding) {
    return TextReport.of(finding, analysis);
  }

  static String describe(Event.Gap gap) {
    return "not seen: " + gap.text();
  }
}
