package org.initwatch.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.finding.Verdict;
import org.initwatch.runtime.Runtimes;

/** Findings and judgements, made by hand. */
public final class Examples {
  public static final Finding HAZARD =
      finding(Verdict.HAZARD, RuleId.LOCK_ORDER, "aaaaaaaaaaa1", "libfoo-1.2.so.3");
  public static final Finding DEADLOCK =
      finding(Verdict.DEADLOCK, RuleId.LOCK_CYCLE, "aaaaaaaaaaa2", "libbar.so");
  public static final Finding STALL =
      finding(Verdict.STALL, RuleId.STALL, "aaaaaaaaaaa3", "libslow.so");

  private Examples() {}

  /** A finding that has the name wherever the watched program can put one. */
  public static Finding finding(Verdict severity, RuleId rule, String fingerprint, String name) {
    Act waits = Act.of(Act.Verb.WAITS, Resource.MUTEX, name);
    Subject code = new Subject.Code(name);
    return new Finding(
        severity,
        rule,
        Evidence.PREDICTED,
        fingerprint,
        new Facts.Schedule(List.of(waits), List.of()),
        List.of(new Finding.Origin(name, 7, "node", -1, false, name, "")),
        List.of(name, "app"),
        List.of(
            new Finding.Actor(7, name, waits, List.of()),
            new Finding.Actor(8, name, waits, List.of())),
        List.of(
            Step.of(0, Step.Role.HOLDS, code, Act.of(Act.Verb.TAKES, Resource.MUTEX, "")),
            Step.of(1, Step.Role.WAITS, code, waits).at("/src/" + name + ".c", 12).asBreak()),
        List.of(),
        Runtimes.advice(name, Situation.of(rule, false, List.of()), List.of()));
  }

  public static Analysis analysis(Finding... findings) {
    return Analysis.of(List.of()).withFindings(List.of(findings));
  }

  public static Baseline baseline(String text) {
    return BaselineFile.parse("known", text.getBytes(UTF_8));
  }

  public static Judgement judge(String failOn, String baseline, Finding... findings) {
    Options options = Options.parse(List.of("fail-on=" + failOn));
    return new Judgement(analysis(findings), new Options(options.values(), baseline(baseline)));
  }
}
