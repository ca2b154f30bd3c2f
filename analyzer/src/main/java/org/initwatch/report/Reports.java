package org.initwatch.report;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.explain.Headlines;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.policy.Baseline;
import org.initwatch.policy.BaselineFile;
import org.initwatch.policy.ExitStatus;
import org.initwatch.policy.Judgement;
import org.initwatch.policy.Options;
import org.initwatch.report.ci.GitHubActions;
import org.initwatch.report.ci.JUnitReport;
import org.initwatch.report.ci.JsonReport;
import org.initwatch.report.ci.SarifReport;
import org.initwatch.report.ci.Sources;
import org.initwatch.report.html.HtmlReport;
import org.initwatch.report.html.TraceReport;
import org.initwatch.report.text.Terminal;
import org.initwatch.report.text.TextReport;

/** Writes the reports that were asked for, and decides the exit status. */
public final class Reports {

  private Reports() {}

  /** For a command that reads a log or a process. Returns the exit status. */
  public static int publish(Analysis analysis, Options options, PrintStream text) {
    Judgement judgement = new Judgement(analysis, options);
    List<Event.Gap> gaps = gapsWorthTelling(judgement, false);
    show(judgement, gaps, text, report(judgement, gaps, analysis.findings().isEmpty()));
    return writeFiles(judgement, text, false);
  }

  /**
   * For a watched command: says nothing of a clean run, nor of what it has {@code told} of, to
   * which it adds. Returns 0 when the command's own status should stand.
   */
  public static int publishNews(Analysis analysis, Options options, PrintStream text, Told told) {
    Judgement judgement = new Judgement(analysis, options);
    // An explanation was told when it was made.
    Judgement news = told.takeNews(new Judgement(analysis.withoutExplanations(), options));
    List<Event.Gap> gaps = told.takeNews(gapsWorthTelling(judgement, true));
    boolean saysNothingFound = analysis.findings().isEmpty() && !gaps.isEmpty();
    show(news, gaps, text, report(news, gaps, saysNothingFound));
    return writeFiles(judgement, text, true);
  }

  /** For explanations that nobody asked for. */
  public static void explain(Analysis analysis, PrintStream text) {
    repeat(
        analysis.explanations().stream()
            .map(each -> TextReport.of(each, analysis))
            .collect(Collectors.joining()),
        text);
  }

  /** Shows a report that has no part in this run's verdict. */
  public static void repeat(String report, PrintStream text) {
    Terminal.show(
        text, GitHubActions.isRunning(System.getenv()) ? GitHubActions.inert(report) : report);
    text.flush();
  }

  private static List<Event.Gap> gapsWorthTelling(Judgement judgement, boolean isWatched) {
    Options options = judgement.options();
    boolean predictionCounts = !isWatched || options.failOn() == Options.FailOn.HAZARD;
    return judgement.analysis().gaps().stream()
        .filter(
            gap ->
                options.requireComplete()
                    || (judgement.analysis().isWorthTelling(gap)
                        && (predictionCounts || gap.loss() != Loss.PREDICTION)))
        .toList();
  }

  private static void show(
      Judgement judgement, List<Event.Gap> gaps, PrintStream text, String report) {
    Map<String, String> environment = System.getenv();
    if (!GitHubActions.isRunning(environment)) {
      Terminal.show(text, report);
    } else if (!report.isEmpty()) {
      GitHubActions actions = new GitHubActions(judgement, gaps, environment);
      text.print(GitHubActions.inert(report) + actions.annotations());
      try {
        actions.appendSummary();
      } catch (IOException e) {
        text.println("initwatch: cannot write the step summary: " + Failure.reason(e));
      }
    }
  }

  private static int writeFiles(Judgement judgement, PrintStream text, boolean isWatched) {
    Analysis analysis = judgement.analysis();
    Options options = judgement.options();
    int status = judgement.status();
    for (Map.Entry<Options.Output, Path> output : options.outputs().entrySet()) {
      Path file = ReportFiles.named(output.getValue(), analysis);
      try {
        if (!isWatched || !ReportFiles.wouldHideAnotherRank(file, analysis)) {
          write(file, content(output.getKey(), judgement, isWatched));
        }
      } catch (IOException e) {
        text.println("initwatch: cannot write " + file + ": " + Failure.reason(e));
        status = status == 0 ? ExitStatus.OWN_FAILURE : status;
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
  private static String report(
      Judgement judgement, List<Event.Gap> gaps, boolean saysNothingFound) {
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
    if (inFull.isEmpty() && !saysNothingFound) {
      gaps.forEach(gap -> notes.add(Headlines.describe(gap)));
    } else {
      report.append(TextReport.of(analysis.withFindings(inFull), gaps));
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

  private static String content(Options.Output output, Judgement judgement, boolean isWatched)
      throws IOException {
    Analysis analysis = judgement.analysis();
    return switch (output) {
      case TEXT -> {
        List<Event.Gap> gaps = gapsWorthTelling(judgement, isWatched);
        boolean isSilent = isWatched && gaps.isEmpty();
        yield report(judgement, gaps, analysis.findings().isEmpty() && !isSilent);
      }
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
