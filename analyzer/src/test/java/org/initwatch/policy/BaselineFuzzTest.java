package org.initwatch.policy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.initwatch.policy.Examples.baseline;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.initwatch.event.Failure;
import org.initwatch.event.Printable;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Verdict;

class BaselineFuzzTest {
  private static final String SEED = "5";

  @Provide
  Arbitrary<byte[]> files() {
    Arbitrary<String> pieces =
        Arbitraries.frequencyOf(
            Tuple.of(
                9,
                Arbitraries.of(
                    "7c1e09ab52d4\n",
                    "lock-order lib*\n",
                    "* ",
                    "lock-cycle ",
                    "?",
                    " # ",
                    "\r",
                    "\n",
                    "\t",
                    "\ufeff")),
            Tuple.of(1, Arbitraries.strings().ofMaxLength(80)));
    return Arbitraries.oneOf(
        Arbitraries.bytes().array(byte[].class).ofMaxSize(200),
        pieces.list().ofMaxSize(12).map(list -> String.join("", list).getBytes(UTF_8)));
  }

  @Property(seed = SEED, tries = 3000)
  void anyFileIsReadOrRefusedInOneHarmlessLineWithANumber(@ForAll("files") byte[] file) {
    Baseline read;
    try {
      read = BaselineFile.parse("known", file);
    } catch (Failure refusal) {
      String message = refusal.getMessage();
      assertTrue(message.matches("known, line \\d+: .{10,600}"), message);
      assertEquals(Printable.of(message), message);
      return;
    }
    assertEquals(read.entries(), baseline(BaselineFile.extend(read, List.of())).entries());
  }

  @Property(seed = SEED, tries = 500)
  void aWrittenBaselineAcceptsItsFindingAndNoNameAddsAnEntry(@ForAll String name) {
    Finding finding =
        Examples.finding(Verdict.HAZARD, RuleId.LOCK_ORDER, "0123456789ab", name + "\n* *");

    Baseline written = baseline(BaselineFile.extend(Baseline.NONE, List.of(finding)));

    assertEquals(List.of(new Baseline.ByFingerprint(4, "0123456789ab")), written.entries());
  }

  @Property(seed = SEED, tries = 3000)
  void aPatternMatchesAsItsRegularExpressionDoes(
      @ForAll @Chars({'x', 'y', '*', '?'}) @StringLength(min = 1, max = 6) String glob,
      @ForAll @Chars({'x', 'y', '*'}) @StringLength(max = 7) String name) {
    String expression = glob.replace("?", ".").replace("*", ".*");
    Finding finding = Examples.finding(Verdict.HAZARD, RuleId.LOCK_ORDER, "0123456789ab", name);

    assertEquals(
        finding.participants().stream().anyMatch(each -> each.matches(expression)),
        baseline("* " + glob).entryFor(finding).isPresent());
  }
}
