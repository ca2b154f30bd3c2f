package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.initwatch.it.Product.shell;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** When a program that could not be watched is told of, and when it fails the run. */
class CompletenessIT {
  private static final String GAP = "static was not watched: it is statically linked";

  @TempDir Path scratch;

  @BeforeEach
  void buildAStaticProgram() throws Exception {
    Files.writeString(
        scratch.resolve("static.c"),
        "#include <unistd.h>\nint main(int count, char **words) { return count > 1 && pause(); }");
    assertEquals(0, shell(scratch, "gcc -static static.c -o static").status());
  }

  @Tag("long-runs")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "sh -c './static hang; :'",
        "python3 -c 'import os; os.posix_spawn(\"./static\", [\"static\", \"hang\"], {}); os.wait()'"
      })
  void itIsToldWhenItIsWhatHangs(String command) throws Exception {
    Product.Result result = shell(scratch, "$IW run --log log --timeout 3 -- " + command);

    assertEquals(124, result.status(), result.toString());
    assertContains(result.err(), GAP);
  }

  @Test
  void itIsNotToldBesideAnotherProcesssFinding() throws Exception {
    Product.Result result =
        shell(scratch, "$IW run --log log --timeout 1 -- sh -c './static; sleep 60'");

    assertEquals(124, result.status(), result.toString());
    assertFalse(result.err().contains(GAP), result.toString());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({"./static; exit 0, 125", "./static; exit 7, 7", "/bin/true; exit 0, 0"})
  void requireCompleteFailsOnlyARunThatWouldHavePassed(String script, int status) throws Exception {
    Product.Result result = shell(scratch, "$IW run --require-complete sh -c '" + script + "'");

    assertEquals(status, result.status(), result.toString());
    assertEquals(status != 0, result.err().contains(GAP), result.toString());
    assertEquals(status == 125, result.err().contains("--require-complete"), result.toString());
  }

  @Test
  void aFindingKeepsItsOwnStatus() throws Exception {
    String script = "./static; " + Scenarios.folder() + "/host main lock_twice";

    assertEquals(
        66, shell(scratch, "$IW run --log log --require-complete sh -c '" + script + "'").status());
  }

  @Test
  void analyzeIsQuietUnlessItIsRequiredToBeComplete() throws Exception {
    shell(scratch, "$IW record --log log sh -c './static; :'");
    Product.Result required = shell(scratch, "$IW analyze --require-complete log");

    assertEquals(
        new Product.Result(0, "initwatch: clean\n", ""), shell(scratch, "$IW analyze log"));
    assertEquals(125, required.status());
    assertContains(required.out(), GAP);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "INITWATCH_JAVA=/bin/false $IW run --log log --require-complete true, no verdict",
    "ulimit -f 1; $IW run --require-complete true, It was not started",
    "$IW run --require-complete=yes true, takes no value"
  })
  void aRunThatNobodyWatchedDoesNotPass(String script, String message) throws Exception {
    Product.Result result = shell(scratch, script);

    assertEquals(125, result.status(), result.toString());
    assertContains(result.err(), message);
  }
}
