package org.initwatch.report;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.rules.Analysis;
import org.initwatch.rules.Finding;
import org.initwatch.rules.Verdict;

/** Writes the reports that were asked for, and decides the exit status. */
public final class Reports {
  public static final int EXIT_FINDING = 66;
  public static final int EXIT_TIMEOUT = 124;
  public static final int EXIT_OWN_FAILURE = 125;

  private Reports() {}

  /**
   * Returns 0 when the command's own status should stand.
   *
   * @param quietWhenClean whether a clean and complete analysis prints nothing
   */
  public static int publish(
      Analysis analysis, Options options, PrintStream text, boolean quietWhenClean) {
    List<Event.Gap> gaps =
        analysis.gaps().stream()
            .filter(
                gap ->
                    options.requireComplete()
                        || (analysis.isWorthTelling(gap)
                            && (!quietWhenClean
                                || gap.loss() != Loss.PREDICTION
                                || options.failOn() == Options.FailOn.HAZARD)))
            .toList();
    Judgement judgement = new Judgement(analysis, options);
    int status = judgement.status();
    String report = report(judgement, gaps, quietWhenClean);
    Map<String, String> environment = System.getenv();
    if (GitHubActions.isRunning(environment)) {
      GitHubActions actions = new GitHubActions(judgement, gaps, environment);
      text.print(GitHubActions.inert(report) + actions.annotations());
      try {
        actions.appendSummary();
      } catch (IOException e) {
        text.println("initwatch: cannot write the step summary: " + Failure.reason(e));
      }
    } else {
      Terminal.show(text, report);
    }
    for (Map.Entry<Options.Output, Path> output : options.outputs().entrySet()) {
      Path file = RankFiles.named(output.getValue(), analysis);
      try {
        if (!quietWhenClean || !RankFiles.wouldHideAnotherRank(file, analysis)) {
          write(file, content(output.getKey(), judgement));
        }
      } catch (IOException e) {
        text.println("initwatch: cannot write " + file + ": " + Failure.reason(e));
        status = status == 0 ? EXIT_OWN_FAILURE : status;
      }
    }
    text.flush();
    return status;
  }

  /** Whether {@code --require-complete} fails what would otherwise pass. */
  public static boolean isTooIncomplete(Analysis analysis, Options options) {
    return options.requireComplete() && !analysis.gaps().isEmpty();
  }

  // A hazard that a review has accepted gets one line. Anything else has stopped the program, or
  // is about to be accepted, so someone has to read it.
  private static String report(Judgement judgement, List<Event.Gap> gaps, boolean quietWhenClean) {
    Analysis analysis = judgement.analysis();
    Baseline baseline = judgement.options().baseline();
    List<Finding> inFull =
        analysis.findings().stream()
            .filter(
                finding ->
                    finding.severity() != Verdict.HAZARD || baseline.entryFor(finding).isEmpty())
            .toList();
    StringBuilder report = new StringBuilder();
    List<String> notes = new ArrayList<>();
    if (inFull.isEmpty() && !analysis.findings().isEmpty()) {
      gaps.forEach(gap -> notes.add(Judgement.describe(gap)));
    } else if (!quietWhenClean || !inFull.isEmpty() || !gaps.isEmpty()) {
      report.append(TextReport.of(new Analysis(analysis.runs(), inFull), gaps));
    }
    for (Finding finding : analysis.findings()) {
      if (judgement.standing(finding) == Judgement.Standing.ACCEPTED) {
        notes.add(judgement.describeAccepted(finding));
      }
    }
    for (Baseline.Entry entry : judgement.unmatchedEntries()) {
      notes.add(judgement.describeUnmatched(entry));
    }
    for (String note : notes) {
      report.append("initwatch: ").append(note).append('\n');
    }
    return report.toString();
  }

  private static String content(Options.Output output, Judgement judgement) throws IOException {
    Analysis analysis = judgement.analysis();
    return switch (output) {
      case JSON -> JsonReport.of(judgement);
      case JUNIT -> JUnitReport.of(judgement);
      case SARIF -> SarifReport.of(judgement, Sources.of(System.getenv()));
      case HTML -> HtmlReport.of(judgement);
      case TRACE -> TraceReport.of(analysis);
      case WRITE_BASELINE ->
          BaselineFile.extend(judgement.options().baseline(), analysis.findings());
    };
  }

  private static void write(Path file, String content) throws IOException {
    Path folder = file.getParent();
    if (folder != null && !Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    Files.writeString(file, content);
  }
}
