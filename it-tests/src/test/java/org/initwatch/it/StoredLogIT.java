package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The log is a Chronicle queue that others can read, and is written even where it cannot be one.
 */
class StoredLogIT {
  @TempDir Path scratch;

  @Test
  void theManualsTailerPrintsTheEventsOfARun() throws Exception {
    Steps steps = new Steps(scratch);
    Files.writeString(scratch.resolve("Tail.java"), codeInManual("java"));
    steps.shell("$IW run --log logs -- $STEPS loads=1");

    Product.Result tail = steps.shell("PATH=${IW%/*}:$PATH\n" + codeInManual("sh"));

    assertEquals(0, tail.status(), tail.toString());
    assertContains(tail.out(), " DLOPEN ", "libplugin.so\n", " CONSTRUCTOR\n");
  }

  @Tag("long-runs")
  @Test
  void whereRecordLocksFailTheLogIsStillWrittenAndAnyLogIsStillRead() throws Exception {
    Steps steps = new Steps(scratch);
    String noLocks = "${STEPS%/*}/without-record-locks ";

    Product.Result live = steps.shell(noLocks + "$IW run --log log -- $STEPS deadlock");

    Steps.assertDeadlock(live);
    assertEquals(
        List.of("events.wire"),
        steps.files("log").stream()
            .filter(Files::isRegularFile)
            .map(file -> file.getFileName().toString())
            .toList());
    assertEquals(live.err(), steps.shell(noLocks + "$IW analyze log").out());

    Product.Result queued = steps.shell("$IW run --log queued -- $STEPS deadlock");
    assertEquals(queued.err(), steps.shell(noLocks + "$IW analyze queued").out());
  }

  private static String codeInManual(String language) throws Exception {
    Matcher block =
        Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
            .matcher(Files.readString(Product.CHECKOUT.resolve("docs/formats.md")));
    assertTrue(block.find(), language);
    return block.group(1);
  }
}
