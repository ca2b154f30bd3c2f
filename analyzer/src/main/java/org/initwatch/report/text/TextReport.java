package org.initwatch.report.text;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.initwatch.analysis.Analysis;
import org.initwatch.analysis.RealNames;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.explain.AdviceWords;
import org.initwatch.explain.Explanation;
import org.initwatch.explain.StepWords;
import org.initwatch.explain.Summaries;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Names;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.SourceRole;
import org.initwatch.runtime.Stacks;

/** The report for people: the cycle, what to do, and then the stacks. */
public final class TextReport {
  private static final String BREAK = "<- break the cycle here";
  private static final int COLUMN_WIDTH = 50;
  private static final int COLUMN_LIMIT = 4;
  private static final int FRAME_LIMIT = 48;
  private static final int LISTED_LIMIT = 20;

  private final StringBuilder out = new StringBuilder();

  private TextReport() {}

  public static String of(Analysis analysis, List<Event.Gap> gaps) {
    TextReport report = new TextReport();
    analysis.findings().forEach(finding -> report.finding(finding, analysis));
    if (analysis.findings().isEmpty()) {
      report.line(
          gaps.isEmpty()
              ? "initwatch: clean"
              : "initwatch: nothing found, but not everything could be seen");
    }
    gaps.forEach(gap -> report.line("initwatch: not seen: " + gap.text()));
    return report.out.toString();
  }

  public static String of(Finding finding, Analysis analysis) {
    TextReport report = new TextReport();
    report.finding(finding, analysis);
    return report.out.toString();
  }

  private void finding(Finding finding, Analysis analysis) {
    line(
        "initwatch: "
            + finding.severity()
            + " "
            + finding.rule().id()
            + " "
            + Ranks.where(finding));
    line(Summaries.of(finding));
    line("");
    if (finding.steps().stream().allMatch(step -> step.thread() == 0)) {
      oneThread(finding.steps());
    } else {
      columns(finding);
    }
    line("");
    field("Test", finding.origins().get(0).test());
    field("Ranks", Ranks.others(finding, analysis));
    field(
        "Links",
        RealNames.of(finding, analysis).entrySet().stream()
            .map(link -> link.getKey() + " is " + link.getValue())
            .collect(Collectors.joining("; ")));
    AdviceWords.triggers(finding).forEach(trigger -> field("Trigger", trigger));
    field("Fix", AdviceWords.fix(finding));
    field("Try now", AdviceWords.tryNow(finding));
    field("Why", Explanation.of(finding.rule()).meaning());
    Runtimes.termsIn(finding.steps()).forEach(term -> field(term.word(), term.meaning()));
    field("Evidence", finding.evidence().word() + "; fingerprint " + finding.fingerprint());
    finding.threads().stream()
        .limit(LISTED_LIMIT)
        .filter(actor -> !actor.stack().isEmpty() || finding.severity() == Verdict.STALL)
        .forEach(this::stack);
    more(finding.threads().size() - LISTED_LIMIT, "threads");
    if (!finding.bystanders().isEmpty()) {
      line("\nHeld up, but not part of the cycle:");
      finding.bystanders().stream()
          .limit(LISTED_LIMIT)
          .forEach(
              actor -> line("  " + title(actor) + " " + StepWords.doing(actor) + where(actor)));
      more(finding.bystanders().size() - LISTED_LIMIT, "threads");
    }
    line("");
  }

  private void oneThread(List<Step> steps) {
    int width =
        steps.stream().mapToInt(step -> StepWords.subject(step).length()).max().orElse(0) + 4;
    boolean inCycle = false;
    for (Step step : steps) {
      String margin =
          step.role() == Step.Role.HOLDS
              ? "+->"
              : !inCycle ? "" : step.role() == Step.Role.WAITS ? "+--" : "|";
      inCycle |= step.role() == Step.Role.HOLDS;
      line(
          " "
              + pad(margin, 5)
              + pad(StepWords.subject(step), width)
              + StepWords.action(step)
              + source(step.file(), step.line())
              + (step.breakHere() ? "    " + (inCycle ? BREAK : "<- fix this") : ""));
    }
  }

  // Each step has rows of its own, so that reading downwards follows the schedule.
  private void columns(Finding finding) {
    boolean fits = finding.threads().size() <= COLUMN_LIMIT;
    if (fits) {
      line(
          finding.threads().stream()
              .map(actor -> pad("  " + title(actor), COLUMN_WIDTH))
              .collect(Collectors.joining()));
      line(
          finding.threads().stream()
              .map(actor -> pad("  " + "-".repeat(COLUMN_WIDTH - 4), COLUMN_WIDTH))
              .collect(Collectors.joining()));
    }
    List<Step> steps = new ArrayList<>(finding.steps());
    steps.sort(
        Comparator.comparing(
            step -> fits ? (step.role() == Step.Role.WAITS ? 1 : 0) : step.thread()));
    for (Step step : steps) {
      String text =
          (StepWords.subject(step)
                  + (StepWords.subject(step).isEmpty() || StepWords.action(step).isEmpty()
                      ? ""
                      : ": ")
                  + StepWords.action(step)
                  + source(step.file(), step.line()))
              .strip();
      if (fits) {
        String indent = " ".repeat(2 + COLUMN_WIDTH * step.thread());
        wrapped(indent, indent + "  ", text, COLUMN_WIDTH - 4);
        if (step.breakHere()) {
          line(indent + "  " + BREAK);
        }
      } else {
        line(
            "  "
                + title(finding.threads().get(step.thread()))
                + "  "
                + text
                + (step.breakHere() ? "    " + BREAK : ""));
      }
    }
  }

  private void stack(Finding.Actor actor) {
    line("\n" + title(actor) + " " + StepWords.doing(actor));
    List<Frame> frames =
        actor.stack().stream()
            .filter(
                frame ->
                    !Names.isShim(frame.module())
                        && !(frame.isScript() && Runtimes.roleOfScript(frame) == SourceRole.HIDDEN)
                        && !(Runtimes.isSupportLibrary(frame.module())
                            && frame.function().isEmpty()))
            .toList();
    for (Frame frame : frames.subList(0, Math.min(frames.size(), FRAME_LIMIT))) {
      String library = Names.stable(frame.module(), "");
      String code =
          frame.isScript()
              ? frame.function()
              : !frame.isNative()
                  ? frame.module() + "." + frame.function()
                  : frame.function().isEmpty()
                      ? library + "+0x" + Long.toHexString(frame.offset())
                      : frame.function() + " in " + library;
      line("    " + code + source(frame.file(), frame.line()));
    }
    more(frames.size() - FRAME_LIMIT, "frames");
  }

  private static String where(Finding.Actor actor) {
    String module = Stacks.waitingModule(actor.stack());
    return module.isEmpty() ? "" : ", in " + Names.fileName(module);
  }

  private static String title(Finding.Actor actor) {
    return "Thread \"" + actor.name() + "\" (" + actor.tid() + ")";
  }

  private static String source(String file, int line) {
    return file.isEmpty() ? "" : " (" + StepWords.place(file, line) + ")";
  }

  private void more(int count, String what) {
    if (count > 0) {
      line("    ... and " + count + " more " + what + " in the JSON report");
    }
  }

  private void field(String name, String text) {
    if (!text.isEmpty()) {
      wrapped(pad(name, 10), pad("", 10), text, 100);
    }
  }

  private void wrapped(String first, String following, String text, int width) {
    String indent = first;
    String rest = text;
    for (int cut;
        rest.length() > width && (cut = rest.lastIndexOf(' ', width)) > 0;
        indent = following) {
      line(indent + rest.substring(0, cut));
      rest = rest.substring(cut + 1);
    }
    line(indent + rest);
  }

  private static String pad(String text, int width) {
    return text + " ".repeat(Math.max(1, width - text.length()));
  }

  private void line(String text) {
    out.append(text.stripTrailing()).append('\n');
  }
}
