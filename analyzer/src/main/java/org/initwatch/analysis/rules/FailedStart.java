package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import org.initwatch.event.Event;
import org.initwatch.finding.Act;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.runtime.Runtimes;

/** The program could not start for want of a library. */
public final class FailedStart implements Rule {
  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    List<Finding> findings = new ArrayList<>(0);
    for (Event.MissingLibrary missing : process.missingLibraries()) {
      findings.add(finding(inquiry.run(), process, missing));
    }
    return findings;
  }

  private static Finding finding(Run run, ProcessImage process, Event.MissingLibrary missing) {
    RuleId rule = RuleId.MISSING_LIBRARY;
    String needer = Names.fileName(missing.neededBy());
    List<String> participants = List.of(missing.name(), needer);
    Act needs = Act.of(Act.Verb.NEEDS, missing.name());
    return new Finding(
        Verdict.CRASH,
        rule,
        Evidence.OBSERVED,
        Fingerprints.of(rule, participants, List.of()),
        new Facts.MissingLibrary(missing.name(), missing.neededBy()),
        List.of(Origins.of(run, process, null)),
        participants,
        List.of(
            new Finding.Actor(
                process.pid(), process.program(), Act.of(Act.Verb.COULD_NOT_START), List.of())),
        List.of(Step.of(0, Step.Role.WAITS, new Subject.Code(needer), needs)),
        List.of(),
        Runtimes.advice(missing.name(), Situation.of(rule, true, List.of()), List.of()));
  }
}
