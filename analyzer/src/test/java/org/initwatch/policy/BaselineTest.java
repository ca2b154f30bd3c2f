package org.initwatch.policy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.initwatch.policy.Examples.DEADLOCK;
import static org.initwatch.policy.Examples.HAZARD;
import static org.initwatch.policy.Examples.STALL;
import static org.initwatch.policy.Examples.baseline;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.initwatch.event.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class BaselineTest {
  private static final String TEXT =
      "# Ren\u00e9's list\n7c1e09ab52d4 # known\n\nlock-order libfoo*\n";

  static Stream<byte[]> spellings() {
    return Stream.concat(
        Stream.of(
                TEXT,
                TEXT.strip(),
                TEXT + "\032",
                "\ufeff" + TEXT,
                TEXT.replace("\n", "\r\n"),
                TEXT.replace("\n", "\r"),
                TEXT.replace("\n", " \t\n  "),
                TEXT.replace(" ", "\u00a0"),
                TEXT.replace(" #", "#"),
                TEXT.replace("7c1e09ab52d4", "7C1E09AB52D4\u200b"))
            .map(text -> text.getBytes(UTF_8)),
        Stream.of(
            TEXT.getBytes(ISO_8859_1),
            ("\ufeff" + TEXT).getBytes(UTF_16LE),
            ("\ufeff" + TEXT).getBytes(UTF_16BE)));
  }

  private static void assertRefused(String part, Executable reading) {
    String message = assertThrows(Failure.class, reading).getMessage();
    assertTrue(message.contains(part), message);
  }

  @ParameterizedTest
  @MethodSource("spellings")
  void itReadsTheSameHoweverAnEditorSavedIt(byte[] file) {
    assertEquals(
        List.of(
            new Baseline.ByFingerprint(2, "7c1e09ab52d4"),
            new Baseline.ByLibrary(4, "lock-order", "libfoo*")),
        BaselineFile.parse("known", file).entries());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          7c1e09ab52d                 | a fingerprint has 12 hexadecimal digits, and '7c1e09ab52d' has 11
          7c1e09ab52d4 vendor bug     | 'vendor' follows the fingerprint
          lock-ordre libfoo.so        | 'lock-ordre' is neither
          lock-order                  | the rule needs a library pattern
          lock-order liba.so libb.so  | 'libb.so' follows the pattern
          lock-order /usr/lib/liba.so | '/usr/lib/liba.so' has a folder in it
          lock-order lib[ab].so       | 'lib[ab].so' is not a pattern
          lock-order "liba.so"        | '"liba.so"' is not a pattern
          stall *                     | a stall cannot be accepted
          <<<<<<< HEAD                | a merge conflict is unresolved
          """)
  void aBadLineGetsItsNumberAndTheCause(String line, String cause) {
    assertRefused("known, line 3: " + cause, () -> baseline("# first\r\n\r\n" + line));
  }

  @Test
  void whatIsNotATextFileOfSomeSizeIsRefused(@TempDir Path folder) {
    assertRefused("not UTF-8", () -> BaselineFile.parse("known", TEXT.getBytes(UTF_16LE)));
    assertRefused(
        "not UTF-8", () -> BaselineFile.parse("known", "* lib\u00e9.so".getBytes(ISO_8859_1)));
    assertRefused("larger than 4 MiB", () -> BaselineFile.read(Path.of("/dev/zero")));
    assertRefused("no such file", () -> BaselineFile.read(folder.resolve("absent")));
    assertRefused("cannot read --baseline", () -> BaselineFile.read(folder));
  }

  @ParameterizedTest
  @CsvSource({
    "aaaaaaaaaaa1, true",
    "aaaaaaaaaaa2, false",
    "lock-order libfoo-1.2.so.3, true",
    "lock-order libfoo.so, true",
    "lock-order lib?oo*.3, true",
    "* app, true",
    "lock-order libfoo, false",
    "lock-order foo*, false",
    "lock-cycle libfoo*, false"
  })
  void anEntryAcceptsByFingerprintOrByRuleAndAWholeName(String entry, boolean accepts) {
    assertEquals(accepts, baseline(entry).entryFor(HAZARD).isPresent());
    assertEquals(accepts, baseline(entry).unmatched(List.of(HAZARD)).isEmpty());
  }

  @Test
  void writingKeepsTheOldLinesAddsOnlyWhatIsNewAndLeavesOutStalls() {
    String old = "# ticket 12\nlock-order libfoo*   # vendor\n000000000000\n";

    String written = BaselineFile.extend(baseline(old), List.of(DEADLOCK, STALL, HAZARD));

    assertEquals(old + "aaaaaaaaaaa2  # lock-cycle: app, libbar.so\n", written);
    assertEquals(written, BaselineFile.extend(baseline(written), List.of(DEADLOCK, HAZARD)));
  }

  @Test
  void theWrittenFileDoesNotDependOnTheOrderOfFindings() {
    assertEquals(
        BaselineFile.extend(Baseline.NONE, List.of(DEADLOCK, HAZARD)),
        BaselineFile.extend(Baseline.NONE, List.of(HAZARD, DEADLOCK)));
  }
}
