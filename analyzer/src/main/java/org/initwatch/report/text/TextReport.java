package org.initwatch.report.text;

import static org.initwatch.report.text.Rows.pad;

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
  private static final int STALL_LIMIT = 10;
  private static final int LISTED_LIMIT = 20;

  private final StringBuilder out = new StringBuilder();

  private TextReport() {}

  public static String of(Analysis analysis, List<Event.Gap> gaps) {
    TextReport report = new TextReport();
    // What a core lacks decides how far the rest can be believed.
    boolean hasCore =
        analysis.runs().stream()
            .flatMap(run -> run.images().stream())
            .anyMatch(image -> image.core() != null);
    report.gaps(hasCore ? gaps : List.of());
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
                  : "initwatch: clean of proved deadlocks, "
                      + (hasCore ? "as far as a core can show" : "but it may still be hung"));
    }
    if (analysis.verdict().compareTo(Verdict.STALL) > 0) {
      analysis.explanations().forEach(explanation -> report.finding(explanation, analysis));
    }
    report.gaps(hasCore ? List.of() : gaps);
    return report.out.toString();
  }

  private void gaps(List<Event.Gap> gaps) {
    gaps.forEach(gap -> line("initwatch: not seen: " + gap.text()));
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
      StepsText.ofOneThread(finding.steps(), true).forEach(this::line);
    } else {
      StepsText.ofSeveralThreads(finding).forEach(this::line);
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
      List<Step> steps = finding.steps().stream().filter(step -> step.thread() == index).toList();
      StepsText.ofOneThread(steps, false).forEach(this::line);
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

  private static String where(Finding.Actor actor) {
    String module = Stacks.waitingModule(actor.stack());
    return module.isEmpty() ? "" : ", in " + Names.fileName(module);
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
    for (String row : Rows.ofWholeWords(text, width)) {
      line(indent + row);
      indent = following;
    }
  }

  private void line(String text) {
    out.append(text.stripTrailing()).append('\n');
  }
}
