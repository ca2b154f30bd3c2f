package org.initwatch.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.initwatch.rules.Analysis;
import org.initwatch.rules.Evidence;
import org.initwatch.rules.Explanation;
import org.initwatch.rules.Finding;
import org.initwatch.rules.Verdict;

/** Findings and judgements, made by hand. */
final class Examples {
  static final Finding HAZARD =
      finding(Verdict.HAZARD, Explanation.LOCK_ORDER, "aaaaaaaaaaa1", "libfoo-1.2.so.3");
  static final Finding DEADLOCK =
      finding(Verdict.DEADLOCK, Explanation.LOCK_CYCLE, "aaaaaaaaaaa2", "libbar.so");
  static final Finding STALL =
      finding(Verdict.STALL, Explanation.STALL, "aaaaaaaaaaa3", "libslow.so");

  private Examples() {}

  /** A finding that has the name wherever the watched program can put one. */
  static Finding finding(Verdict severity, Explanation rule, String fingerprint, String name) {
    return new Finding(
        severity,
        rule.id(),
        Evidence.PREDICTED,
        fingerprint,
        name + " waits.",
        List.of(new Finding.Origin(name, 7, "node", -1, name)),
        List.of(name, "app"),
        List.of(
            new Finding.Actor(7, name, "waits", List.of()),
            new Finding.Actor(8, name, "waits", List.of())),
        List.of(
            new Finding.Step(0, Finding.Role.HOLDS, name, "takes a mutex", "", 0, false),
            new Finding.Step(
                1, Finding.Role.WAITS, name, "waits", "/src/" + name + ".c", 12, true)),
        List.of(),
        new Finding.Advice(name + ": mend it", "", List.of()));
  }

  static Baseline baseline(String text) {
    return BaselineFile.parse("known", text.getBytes(UTF_8));
  }

  static Judgement judge(String failOn, String baseline, Finding... findings) {
    Options options = Options.parse(List.of("fail-on=" + failOn));
    return new Judgement(
        new Analysis(List.of(), List.of(findings)),
        new Options(options.outputs(), options.failOn(), baseline(baseline), null, true, false));
  }
}
