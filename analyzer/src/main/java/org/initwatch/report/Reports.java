package org.initwatch.report;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.rules.Analysis;
import org.initwatch.rules.Explanation;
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
                    !quietWhenClean
                        || gap.loss() != Loss.PREDICTION
                        || options.failOn() == Options.FailOn.HAZARD)
            .toList();
    if (!quietWhenClean || !analysis.findings().isEmpty() || !gaps.isEmpty()) {
      text.print(TextReport.of(analysis, gaps));
    }
    int status = status(analysis, options);
    for (Map.Entry<Options.Output, Path> output : options.outputs().entrySet()) {
      try {
        write(output.getValue(), content(output.getKey(), analysis));
      } catch (IOException e) {
        text.println("initwatch: cannot write " + output.getValue() + ": " + Failure.reason(e));
        status = status == 0 ? EXIT_OWN_FAILURE : status;
      }
    }
    text.flush();
    return status;
  }

  private static String content(Options.Output output, Analysis analysis) throws IOException {
    return switch (output) {
      case JSON -> JsonReport.of(analysis);
    };
  }

  private static void write(Path file, String content) throws IOException {
    Path folder = file.getParent();
    if (folder != null && !Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    Files.writeString(file, content);
  }

  private static int status(Analysis analysis, Options options) {
    if (analysis.findings().stream()
        .anyMatch(finding -> finding.severity() != Verdict.HAZARD && fails(finding, options))) {
      return EXIT_FINDING;
    }
    if (analysis.findings().stream().anyMatch(finding -> finding.severity() == Verdict.STALL)) {
      return EXIT_TIMEOUT;
    }
    return analysis.findings().stream().anyMatch(finding -> fails(finding, options))
        ? EXIT_FINDING
        : 0;
  }

  // A program that lacks a library ends with the loader's 127, which says more than 66 would.
  private static boolean fails(Finding finding, Options options) {
    return switch (finding.severity()) {
      case DEADLOCK, CRASH ->
          options.failOn() != Options.FailOn.NEVER
              && !finding.rule().equals(Explanation.MISSING_LIBRARY.id());
      case HAZARD -> options.failOn() == Options.FailOn.HAZARD;
      default -> false;
    };
  }
}
