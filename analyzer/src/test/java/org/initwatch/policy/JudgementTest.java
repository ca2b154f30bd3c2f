package org.initwatch.policy;

import static org.initwatch.policy.Examples.DEADLOCK;
import static org.initwatch.policy.Examples.HAZARD;
import static org.initwatch.policy.Examples.STALL;
import static org.initwatch.policy.Examples.judge;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Verdict;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JudgementTest {
  @ParameterizedTest
  @CsvSource({"hazard, 66, 66", "deadlock, 66, 0", "never, 0, 0"})
  void failOnNamesTheMildestFindingThatFails(String level, int onDeadlock, int onHazard) {
    Finding crash = Examples.finding(Verdict.CRASH, RuleId.LOAD_CRASH, "aaaaaaaaaaa4", "libx.so");

    assertEquals(onDeadlock, judge(level, "", DEADLOCK).status());
    assertEquals(onDeadlock, judge(level, "", crash).status());
    assertEquals(onHazard, judge(level, "", HAZARD).status());
    assertEquals(0, judge(level, "").status());
  }

  @Test
  void oneFindingThatIsNotAcceptedIsEnough() {
    assertEquals(66, judge("hazard", DEADLOCK.fingerprint(), DEADLOCK, HAZARD).status());
    assertEquals(0, judge("hazard", "* app", DEADLOCK, HAZARD).status());
  }

  @Test
  void aStallIsNeverAcceptedAndYieldsOnlyToADeadlock() {
    assertEquals(124, judge("never", "* *\n" + STALL.fingerprint(), STALL).status());
    assertEquals(124, judge("hazard", "", STALL, HAZARD).status());
    assertEquals(66, judge("hazard", "", DEADLOCK, STALL).status());
  }

  @Test
  void aMissingLibraryLeavesTheLoadersStatus() {
    Finding missing =
        Examples.finding(Verdict.CRASH, RuleId.MISSING_LIBRARY, "aaaaaaaaaaa5", "libx.so");

    assertEquals(0, judge("hazard", "", missing).status());
  }
}
