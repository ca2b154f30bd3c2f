package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Help, completion, doctor and colour. */
class UsageIT {
  private static final String ESCAPE = "\033";

  @TempDir Path folder;

  @Test
  void noArgumentsGivesTheHelpAsAnError() throws Exception {
    Product.Result help = Product.initwatch(folder, "--help");
    assertContains(help.out(), "Commands:\n  run ", "doctor", "Examples:", "Exit status");
    assertEquals(0, help.status());
    assertEquals(new Product.Result(125, "", help.out()), Product.initwatch(folder));
  }

  @Test
  void aWrongCommandGetsASuggestion() throws Exception {
    assertContains(Product.initwatch(folder, "analyse").err(), "Did you mean analyze?");
    assertContains(Product.initwatch(folder, "python").err(), "initwatch run -- python");
  }

  @Test
  void bashCompletesCommandsOptionsValuesFilesAndPrograms() throws Exception {
    Product.Result result =
        Product.shell(
            folder,
            """
            source <($IW completion); touch accepted.txt
            function=$(complete -p initwatch | sed 's/.*-F \\([^ ]*\\).*/\\1/')
            offer() {
                COMP_WORDS=(initwatch "$@"); COMP_CWORD=$#; COMP_LINE="initwatch $*"
                $function 2>/dev/null; echo "${COMPREPLY[0]}"
            }
            offer doc; offer run --htm; offer run --fail-on ha; offer explain init-re
            offer analyze --baseline acc; offer run -- sha256s
            """);
    assertEquals(
        "doctor\n--html\nhazard\ninit-reentry\naccepted.txt\nsha256sum\n",
        result.out(),
        result.toString());
  }

  @Test
  void doctorFailsOnAFolderThatCannotTakeALogAndGivesTheRemedy() throws Exception {
    Product.Result result = Product.shell(folder, "touch file; $IW doctor --log file/logs");
    assertEquals(125, result.status(), result.toString());
    assertContains(
        result.out(),
        "FAIL  room for logs  cannot write in file/logs",
        "Set --log",
        "ok    self-test");
  }

  @Tag("long-runs")
  @Test
  void reportsAreColouredOnATerminalOnlyAndNeverUnderNoColor() throws Exception {
    Product.Result piped =
        Product.shell(folder, "TERM=xterm NO_COLOR= $IW run --log log --timeout 1 -- sleep 60");
    assertContains(piped.err(), "initwatch: STALL stall");
    String coloured = onTerminal("TERM=xterm NO_COLOR=");
    assertContains(coloured, ESCAPE + "[1;33mSTALL stall" + ESCAPE + "[0m");
    assertFalse(onTerminal("TERM=xterm NO_COLOR=1").contains(ESCAPE + "[0m"));
    assertFalse(onTerminal("TERM=dumb NO_COLOR=").contains(ESCAPE));
  }

  private String onTerminal(String variables) throws Exception {
    String shown =
        Product.shell(folder, variables + " script -qc '$IW analyze log' /dev/null").out();
    assertContains(shown, "STALL");
    return shown;
  }
}
