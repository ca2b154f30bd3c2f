package org.initwatch.report.text;

import static org.initwatch.report.text.Rows.pad;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.initwatch.explain.FrameWords;
import org.initwatch.explain.StepWords;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;

/** Lays out a finding's steps: as a table for one thread, or with a column for each. */
final class StepsText {
  private static final String BREAK = "<- break the cycle here";
  private static final int COLUMN_WIDTH = 50;
  private static final int TEXT_WIDTH = COLUMN_WIDTH - 4;
  private static final int COLUMN_LIMIT = 4;

  /** Room for a class of 50 characters and {@code .<clinit>:}. People search for such a name. */
  private static final int NAME_LIMIT = 60;

  private static final int THREAD_NAME_LIMIT = 36;
  private static final Pattern LONG_NAME = Pattern.compile("\\S{" + (NAME_LIMIT + 1) + "}");

  private StepsText() {}

  /** {@code mayLoop} says that the thread waits for what it holds itself. */
  static List<String> ofOneThread(List<Step> steps, boolean mayLoop) {
    int width =
        steps.stream()
                .mapToInt(step -> StepWords.subject(step).length())
                .filter(length -> length <= NAME_LIMIT)
                .max()
                .orElse(0)
            + 4;
    List<String> lines = new ArrayList<>();
    boolean inCycle = false;
    for (Step step : steps) {
      String margin =
          mayLoop && step.role() == Step.Role.HOLDS
              ? "+->"
              : !inCycle ? "" : step.role() == Step.Role.WAITS ? "+--" : "|";
      inCycle |= mayLoop && step.role() == Step.Role.HOLDS;
      String subject = StepWords.subject(step);
      String rest =
          action(step) + (step.breakHere() ? "    " + (inCycle ? BREAK : "<- fix this") : "");
      if (subject.length() <= NAME_LIMIT || rest.isEmpty()) {
        lines.add(" " + pad(margin, 5) + pad(subject, width) + rest);
      } else {
        boolean loopGoesOn = inCycle && !margin.equals("+--");
        lines.add(" " + pad(margin, 5) + subject);
        lines.add(" " + pad(loopGoesOn ? "|" : "", 5) + pad("", width) + rest);
      }
    }
    return lines;
  }

  static List<String> ofSeveralThreads(Finding finding) {
    return finding.threads().size() <= COLUMN_LIMIT ? columns(finding) : list(finding);
  }

  private static List<String> list(Finding finding) {
    return finding.steps().stream()
        .sorted(Comparator.comparing(Step::thread))
        .map(
            step ->
                "  "
                    + ThreadTitles.plain(finding.threads().get(step.thread()))
                    + "  "
                    + sentence(step)
                    + (step.breakHere() ? "    " + BREAK : ""))
        .toList();
  }

  // Each step has rows of its own, so that reading downwards follows the schedule.
  private static List<String> columns(Finding finding) {
    boolean isTight = hasLongName(finding);
    ShortNames names = new ShortNames(finding);
    List<String> lines = heading(finding.threads(), isTight);
    List<Step> steps = new ArrayList<>(finding.steps());
    steps.sort(Comparator.comparing(step -> step.role() == Step.Role.WAITS));
    for (Step step : steps) {
      String indent = " ".repeat(2 + COLUMN_WIDTH * step.thread());
      String text = names.in(sentence(step));
      List<String> rows =
          isTight
              ? Rows.within(names.withoutOuterClasses(text), TEXT_WIDTH)
              : Rows.ofWholeWords(text, TEXT_WIDTH);
      lines.add(indent + rows.get(0));
      rows.stream().skip(1).forEach(row -> lines.add(indent + "  " + row));
      if (step.breakHere()) {
        lines.add(indent + "  " + BREAK);
      }
    }
    return lines;
  }

  /** An ordinary name is worth keeping whole, even where it sticks out a little. */
  private static boolean hasLongName(Finding finding) {
    return finding.threads().stream().anyMatch(actor -> actor.name().length() > THREAD_NAME_LIMIT)
        || finding.steps().stream().anyMatch(step -> LONG_NAME.matcher(sentence(step)).find());
  }

  private static List<String> heading(List<Finding.Actor> threads, boolean isTight) {
    List<List<String>> titles =
        threads.stream()
            .map(ThreadTitles::plain)
            .map(title -> isTight ? Rows.within(title, TEXT_WIDTH) : List.of(title))
            .toList();
    List<String> lines = new ArrayList<>();
    for (int i = 0; i < titles.stream().mapToInt(List::size).max().orElse(0); i++) {
      int row = i;
      lines.add(
          titles.stream()
              .map(title -> pad("  " + (row < title.size() ? title.get(row) : ""), COLUMN_WIDTH))
              .collect(Collectors.joining()));
    }
    lines.add(pad("  " + "-".repeat(TEXT_WIDTH), COLUMN_WIDTH).repeat(threads.size()));
    return lines;
  }

  private static String sentence(Step step) {
    String subject = StepWords.subject(step);
    boolean hasBoth = !subject.isEmpty() && !StepWords.action(step).isEmpty();
    return (subject + (hasBoth ? ": " : "") + action(step)).strip();
  }

  private static String action(Step step) {
    return StepWords.action(
            step.calling(StackText.shortened(step.function()), StackText.shortened(step.callee())))
        + FrameWords.source(step.file(), step.line());
  }
}
