package org.initwatch.explain;

import org.initwatch.event.Event;
import org.initwatch.finding.Finding;

/** Findings and gaps in a line or a few, for where there is no room for the report. */
public final class Headlines {
  private Headlines() {}

  /** Such as {@code hazard lock-order: liba.so, libb.so}. */
  public static String title(Finding finding) {
    return finding.severity().word()
        + " "
        + finding.rule().id()
        + ": "
        + String.join(", ", finding.participants());
  }

  public static String brief(Finding finding) {
    String proof = ProofWords.result(finding);
    String test = finding.origins().get(0).test();
    return Summaries.of(finding)
        + (test.isEmpty() ? "" : "\nTest: " + test)
        + ("\nParticipants: " + String.join(", ", finding.participants()))
        + ("\nFix: " + AdviceWords.fix(finding))
        + (proof.isEmpty() ? "" : "\nProof: " + proof)
        + ("\nFingerprint: " + finding.fingerprint());
  }

  public static String describe(Event.Gap gap) {
    return "not seen: " + gap.text();
  }
}
