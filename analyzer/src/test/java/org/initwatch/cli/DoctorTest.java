package org.initwatch.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorTest {

  private static void assertIs(Check.Result expected, Check check) {
    assertEquals(expected, check.result());
    assertEquals(expected == Check.Result.OK, check.remedy().isEmpty());
  }

  @ParameterizedTest
  @CsvSource({"2.9, FAIL", "2.12, FAIL", "2.17, OK", "2.41.9000, OK", "3.0, OK"})
  void glibcVersionsAreComparedAsNumbers(String version, Check.Result expected) {
    assertIs(expected, Doctor.glibc(version));
  }

  @ParameterizedTest
  @CsvSource({
    "'', false, OK",
    "0, false, OK",
    "1, false, NOTE",
    "1, true, OK",
    "2, false, FAIL",
    "2, true, OK",
    "3, true, FAIL"
  })
  void yamaIsJudgedByWhatItForbidsThisUser(
      String scope, boolean privileged, Check.Result expected) {
    assertIs(expected, Doctor.ptrace(scope, privileged));
  }

  @ParameterizedTest
  @CsvSource({
    "0, 999, FAIL, TMPDIR",
    "8, 999, NOTE, TMPDIR",
    "999, 0, FAIL, ulimit",
    "999, 999, OK, ''"
  })
  void theRemedyForLittleRoomNamesTheTighterLimit(
      long freeMebibytes, long limitMebibytes, Check.Result expected, String remedy) {
    Check check = Doctor.room("/tmp", "TMPDIR", freeMebibytes << 20, limitMebibytes << 20);
    assertIs(expected, check);
    assertTrue(check.remedy().contains(remedy), check.remedy());
  }
}
