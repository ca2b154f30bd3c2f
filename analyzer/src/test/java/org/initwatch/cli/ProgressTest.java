package org.initwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ProgressTest {
  private final ByteArrayOutputStream shown = new ByteArrayOutputStream();
  private final PrintStream terminal = new PrintStream(shown, true, UTF_8);

  @Test
  @Timeout(60)
  void longWorkShowsALineAndClearsIt() throws Exception {
    try (Progress progress = Progress.after(Duration.ZERO, terminal)) {
      progress.show(() -> "reading log 1 of 2");
      while (!shown.toString(UTF_8).contains("initwatch: reading log 1 of 2")) {
        Thread.sleep(10);
      }
    }
    assertTrue(shown.toString(UTF_8).endsWith("1 of 2\r\033[K"));
  }

  @Test
  void shortWorkShowsNothing() {
    Progress.after(Duration.ofHours(1), terminal).close();
    assertEquals("", shown.toString(UTF_8));
  }
}
