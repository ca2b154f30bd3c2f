package org.initwatch.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CollectorTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @TempDir Path scratch;

  private Collector collector(Path folder) {
    return new Collector(folder, 0, new PrintStream(printed, true, UTF_8));
  }

  @Test
  void aReportInAFolderThatComesLaterIsPrintedOnceAndWithoutControls() throws Exception {
    Path folder = scratch.resolve("reports");
    Collector collector = collector(folder);
    collector.printNews();
    Files.createDirectory(folder);
    Path report = Files.writeString(folder.resolve("a.txt"), "initwatch: one\u001b[2J\n\ntwo\n");
    Files.writeString(folder.resolve("clean.txt"), "");
    collector.printNews();
    collector.printNews();
    assertEquals(
        "initwatch: from " + report + ":\ninitwatch: one\\x1b[2J\n\ntwo\n",
        printed.toString(UTF_8));
  }

  @Test
  void onlyWhatWasThereBeforeTheJobIsLeftOut() throws Exception {
    Files.writeString(scratch.resolve("old.txt"), "initwatch: old\n");
    Collector collector =
        new Collector(scratch, Long.MAX_VALUE, new PrintStream(printed, true, UTF_8));
    collector.printNews();
    Path late = Files.writeString(scratch.resolve("late.txt"), "initwatch: late\n");
    collector.printNews();
    assertEquals("initwatch: from " + late + ":\ninitwatch: late\n", printed.toString(UTF_8));
  }

  @Test
  void aFileInPlaceOfTheFolderIsNamedOnce() throws Exception {
    Path file = Files.writeString(scratch.resolve("file"), "");
    Collector collector = collector(file);
    collector.printNews();
    collector.printNews();
    assertEquals(
        "initwatch: cannot collect reports: " + file + " is no readable folder\n",
        printed.toString(UTF_8));
  }
}
