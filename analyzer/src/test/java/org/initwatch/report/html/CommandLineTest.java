package org.initwatch.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.OutputStream;
import java.util.Collections;
import java.util.List;
import org.initwatch.event.Printable;
import org.junit.jupiter.api.Test;

class CommandLineTest {
  @Test
  void aShellReadsBackTheWordsThatWereLogged() throws Exception {
    List<String> words =
        List.of(
            "./app", "", "it's $HOME", "if x:\n\tprint(\"a\\n\")\n", "\033[1m\r", "\\x41", "é*");
    String line = CommandLine.of(words.stream().map(Printable::of).toList());
    Process shell = new ProcessBuilder("bash").start();
    try (OutputStream script = shell.getOutputStream()) {
      script.write(("printf '%s|' " + line).getBytes(UTF_8));
    }
    assertEquals(
        String.join("|", words) + "|", new String(shell.getInputStream().readAllBytes(), UTF_8));
  }

  @Test
  void aCommandAtTheLaunchersLimitsMayBeCut() {
    assertTrue(CommandLine.mayBeCut(List.of("x".repeat(400))));
    assertTrue(CommandLine.mayBeCut(Collections.nCopies(64, "x")));
    assertFalse(CommandLine.mayBeCut(List.of(Printable.of("\n".repeat(399)))));
  }
}
