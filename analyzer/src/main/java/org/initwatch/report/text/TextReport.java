package org.initwatch.report.text;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.initwatch.analysis.Analysis;
import org.initwatch.analysis.RealNames;
import org.initwatch.event.Event;
import org.initwatch.explain.AdviceWords;
import org.initwatch.explain.CauseWords;
import org.initwatch.explain.Explanation;
import org.initwatch.explain.ProofWords;
import org.initwatch.explain.StepWords;
import org.initwatch.explain.Summaries;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Names;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/** The report for people: the cycle, what to do, and then the stacks. */
public final class TextReport {
  private static final String BREAK = "<- break the cycle here";
  private static final int COLUMN_WIDTH = 50;
  private static final int COLUMN_LIMIT = 4;
  private static final int STALL_LIMIT = 10;
  private static final int LISTED_LIMIT = 20;

  private final StringBuilder out = new StringBuilder();

  private TextReport() {}

  public static String of(Analysis analysis, List<Event.Gap> gaps) {
    TextReport report = new TextReport();
    List<Finding> stalls =
        analysis.findings().stream().filter(each -> each.severity() == Verdict.STALL).toList();
    Set<String> leftOut =
        stalls.stream().skip(STALL_LIMIT).map(Finding::fingerprint).collect(Collectors.toSet());
    analysis.findings().stream()
        .filter(each -> !leftOut.contains(each.fingerprint()))
        .forEach(finding -> report.finding(finding, analysis));
    report.more(leftOut.size(), "stalls");
    if (analysis.findings().isEmpty()) {
      report.line(
          !gaps.isEmpty()
              ? "initwatch: nothing found, but not everything could be seen"
              : analysis.explanations().isEmpty()
                  ? "initwatch: clean"
                  : "initwatch: clean of proved deadlocks, but it may still be hung");
    }
    if (analysis.verdict().compareTo(Verdict.STALL) > 0) {
      analysis.explanations().forEach(explanation -> report.finding(explanation, analysis));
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
    Facts.Stall stall = finding.facts() instanceof Facts.Stall facts ? facts : null;
    ThreadTitles titles = new ThreadTitles(finding);
    boolean isNote = stall != null && analysis.explanations().contains(finding);
    line(
        "initwatch: "
            + (isNote ? "NOTE" : finding.severity() + " " + finding.rule().id())
            + " "
            + Ranks.where(finding));
    line(stall == null ? Summaries.of(finding) : Summaries.occasion(stall));
    if (stall != null) {
      wrapped("", "", CauseWords.cause(finding, stall), 110);
    }
    line("");
    if (stall != null) {
      chain(finding, stall, titles);
    } else if (finding.steps().stream().allMatch(step -> step.thread() == 0)) {
      oneThread(finding.steps(), true);
    } else {
      columns(finding);
    }
    line("");
    field("Test", finding.origins().get(0).test());
    field("Ranks", Ranks.others(finding, analysis));
    field("Links", links(RealNames.of(finding, analysis)));
    AdviceWords.triggers(finding).forEach(trigger -> field("Trigger", trigger));
    field("Fix", AdviceWords.fix(finding));
    field("Try now", AdviceWords.tryNow(finding));
    field("Tried", ProofWords.remedy(finding));
    field("Proof", ProofWords.result(finding));
    if (!ProofWords.command(finding).isEmpty()) {
      line(pad("Again", 10) + ProofWords.command(finding)); // In one line, to be copied.
    }
    if (stall == null) {
      field("Why", Explanation.of(finding.rule()).meaning());
    } else {
      field("Ruled out", CauseWords.ruledOut(finding, stall));
    }
    Runtimes.termsIn(finding.steps()).forEach(term -> field(term.word(), term.meaning()));
    field("Evidence", finding.evidence().word() + "; fingerprint " + finding.fingerprint());
    int shown = Math.min(finding.threads().size(), stall == null ? LISTED_LIMIT : stall.length());
    for (Finding.Actor actor : finding.threads().subList(0, shown)) {
      if (!actor.stack().isEmpty()) {
        line("\n" + titles.of(actor) + " " + StepWords.doing(actor));
        StackText.of(actor).forEach(this::line);
      }
    }
    if (stall == null) {
      more(finding.threads().size() - shown, "threads");
      bystanders(finding, titles);
    } else {
      OtherThreads.of(finding.threads().subList(shown, finding.threads().size()), titles)
          .forEach(this::line);
    }
    line("");
  }

  private static String links(Map<String, String> realNames) {
    Map<String, List<String>> byTarget =
        realNames.keySet().stream()
            .collect(Collectors.groupingBy(realNames::get, TreeMap::new, Collectors.toList()));
    return byTarget.entrySet().stream()
        .map(
            each ->
                String.join(", ", each.getValue())
                    + (each.getValue().size() > 1 ? " are " : " is ")
                    + each.getKey())
        .collect(Collectors.joining("; "));
  }

  private void bystanders(Finding finding, ThreadTitles titles) {
    if (!finding.bystanders().isEmpty()) {
      line("\nHeld up, but not part of the cycle:");
      finding.bystanders().stream()
          .limit(LISTED_LIMIT)
          .forEach(
              actor -> line("  " + titles.of(actor) + " " + StepWords.doing(actor) + where(actor)));
      more(finding.bystanders().size() - LISTED_LIMIT, "threads");
    }
  }

  private void chain(Finding finding, Facts.Stall stall, ThreadTitles titles) {
    for (int i = 0; i < Math.min(stall.length(), finding.threads().size()); i++) {
      int index = i;
      String title = titles.of(finding.threads().get(i)).replaceFirst(",$", "");
      line("  " + (i == 0 ? title : CauseWords.link(stall.links().get(i - 1)) + " " + title));
      oneThread(finding.steps().stream().filter(step -> step.thread() == index).toList(), false);
    }
    if (stall.cause().kind() == Cause.Kind.CYCLE) {
      Finding.Actor again = finding.threads().get((int) stall.cause().number());
      line(
          "  "
              + CauseWords.link(stall.links().get(stall.length() - 1))
              + " "
              + ThreadTitles.plain(again)
              + ", above");
    }
  }

  /** {@code mayLoop} says that the thread waits for what it holds itself. */
  private void oneThread(List<Step> steps, boolean mayLoop) {
    int width =
        steps.stream().mapToInt(step -> StepWords.subject(step).length()).max().orElse(0) + 4;
    boolean inCycle = false;
    for (Step step : steps) {
      String margin =
          mayLoop && step.role() == Step.Role.HOLDS
              ? "+->"
              : !inCycle ? "" : step.role() == Step.Role.WAITS ? "+--" : "|";
      inCycle |= mayLoop && step.role() == Step.Role.HOLDS;
      line(
          " "
              + pad(margin, 5)
              + pad(StepWords.subject(step), width)
              + action(step)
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
              .map(actor -> pad("  " + ThreadTitles.plain(actor), COLUMN_WIDTH))
              .collect(Collectors.joining()));
      line(
          finding.threads().stream()
              .map(actor -> pad("  " + "-".repeat(COLUMN_WIDTH - 4), COLUMN_WIDTH))
              .collect(Collectors.joining()));
    }
    ShortNames shortNames = new ShortNames(finding);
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
                  + action(step)
                  + source(step.file(), step.line()))
              .strip();
      if (fits) {
        String indent = " ".repeat(2 + COLUMN_WIDTH * step.thread());
        wrapped(indent, indent + "  ", shortNames.in(text), COLUMN_WIDTH - 4);
        if (step.breakHere()) {
          line(indent + "  " + BREAK);
        }
      } else {
        line(
            "  "
                + ThreadTitles.plain(finding.threads().get(step.thread()))
                + "  "
                + text
                + (step.breakHere() ? "    " + BREAK : ""));
      }
    }
  }

  private static String action(Step step) {
    return StepWords.action(
        step.calling(StackText.shortened(step.function()), StackText.shortened(step.callee())));
  }

  private static String where(Finding.Actor actor) {
    String module = Stacks.waitingModule(actor.stack());
    return module.isEmpty() ? "" : ", in " + Names.fileName(module);
  }

  static String source(String file, int line) {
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
    for (int cut; rest.length() > width && (cut = gapNear(rest, width)) > 0; indent = following) {
      line(indent + rest.substring(0, cut));
      rest = rest.substring(cut + 1);
    }
    line(indent + rest);
  }

  /** The last space that fits, or else the one after a word that does not. */
  private static int gapNear(String text, int width) {
    int before = text.lastIndexOf(' ', width);
    return before > 0 ? before : text.indexOf(' ', width);
  }

  private static String pad(String text, int width) {
    return text + " ".repeat(Math.max(1, width - text.length()));
  }

  private void line(String text) {
    out.append(text.stripTrailing()).append('\n');
  }
}
