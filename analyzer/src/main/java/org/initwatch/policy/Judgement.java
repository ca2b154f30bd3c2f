package org.initwatch.policy;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Printable;
import org.initwatch.explain.Headlines;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Verdict;

/** What {@code --fail-on} and the baseline make of an analysis. Every format takes it from here. */
public record Judgement(Analysis analysis, Options options, List<Baseline.Entry> unmatchedEntries) {

  public Judgement(Analysis analysis, Options options) {
    this(analysis, options, options.baseline().unmatched(analysis.findings()));
  }

  /** What is left to say, once these fingerprints and unmatched entries have been told of. */
  public Judgement without(Set<String> fingerprints, Set<Baseline.Entry> entries) {
    return new Judgement(
        analysis.withFindings(
            analysis.findings().stream()
                .filter(each -> !fingerprints.contains(each.fingerprint()))
                .toList()),
        options,
        unmatchedEntries.stream().filter(entry -> !entries.contains(entry)).toList());
  }

  /** What a finding means for the run. */
  public enum Standing {
    FAILS,
    /** The command did not start or did not finish, and the exit status says that instead. */
    UNFINISHED,
    /** Milder than {@code --fail-on}. */
    TOLERATED,
    ACCEPTED
  }

  public Standing standing(Finding finding) {
    if (!acceptedBy(finding).isEmpty()) {
      return Standing.ACCEPTED;
    }
    // A program that lacks a library ends with the loader's 127, which says more than 66 would.
    if (finding.severity() == Verdict.STALL || finding.rule() == RuleId.MISSING_LIBRARY) {
      return Standing.UNFINISHED;
    }
    return options.failOn() == Options.FailOn.HAZARD
            || (options.failOn() == Options.FailOn.DEADLOCK && finding.severity() != Verdict.HAZARD)
        ? Standing.FAILS
        : Standing.TOLERATED;
  }

  /** The baseline's line that accepts the finding, or the baseline being written; else empty. */
  public String acceptedBy(Finding finding) {
    Path written = options.outputs().get(Options.Output.WRITE_BASELINE);
    return options
        .baseline()
        .entryFor(finding)
        .map(options.baseline()::placeOf)
        .orElse(
            written != null && Baseline.canAccept(finding) ? Printable.of(written.toString()) : "");
  }

  public boolean isError(Finding finding) {
    Standing standing = standing(finding);
    return standing == Standing.FAILS || standing == Standing.UNFINISHED;
  }

  public String describeAccepted(Finding finding) {
    return "accepted by " + acceptedBy(finding) + ": " + Headlines.title(finding);
  }

  public String describeUnmatched(Baseline.Entry entry) {
    return options.baseline().placeOf(entry)
        + ": "
        + Printable.of(entry.text())
        + " matches no finding of this run. Remove it if the fault is fixed.";
  }

  /** Zero when the command's own status should stand. */
  public int status() {
    // Findings come worst first, so a stall outranks a hazard and yields to a deadlock.
    for (Finding finding : analysis.findings()) {
      if (finding.severity() == Verdict.STALL && options.killOnStall()) {
        return ExitStatus.TIMEOUT;
      }
      if (standing(finding) == Standing.FAILS) {
        return ExitStatus.FINDING;
      }
    }
    return 0;
  }
}
