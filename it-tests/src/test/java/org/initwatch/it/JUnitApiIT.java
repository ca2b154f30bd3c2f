package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.initwatch.junit.Finding;
import org.initwatch.junit.Initwatch;
import org.initwatch.junit.WatchedRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** The API that users' tests call. */
class JUnitApiIT {
  @TempDir Path folder;

  private Initwatch command(String... command) {
    return Initwatch.command(command).launcher(Path.of(Product.LAUNCHER)).directory(folder);
  }

  private static String failure(Executable assertion) {
    return assertThrows(AssertionError.class, assertion).getMessage();
  }

  @Test
  void aHealthyCommandIsCleanAndKeepsItsOutputAndStatus() throws Exception {
    WatchedRun run = command("sh", "-c", "echo $WORD; exit 3").environment("WORD", "hello").run();

    assertEquals("hello\n", run.assertClean().assertStatus(3).out());
    assertContains(failure(() -> run.assertStatus(0)), "it was 3");
    assertContains(failure(() -> run.assertFinding("lock-order")), "found nothing");
  }

  @Test
  void aHazardFailsTheAssertionWithItsReportUntilABaselineAcceptsIt() throws Exception {
    Samples.inversion(folder);
    WatchedRun run = command("./main", "lucky").run().assertNoHang();

    assertContains(failure(run::assertClean), "HAZARD lock-order", "accounts_lock");
    assertContains(failure(() -> run.assertFinding("lock-order", "libother.so")), "libledger.so.1");

    Finding hazard = run.assertFinding("lock-order", "libledger.so.1");
    Path baseline = Files.writeString(folder.resolve("known"), hazard.fingerprint());
    assertEquals(
        "hazard", command("./main", "lucky").baseline(baseline).run().assertClean().verdict());
  }

  @Test
  void aDeadlockAndAStallEndTheCommandAndFailTheAssertion() throws Exception {
    Samples.inversion(folder);

    assertContains(failure(command("./main", "hang").run()::assertNoHang), "DEADLOCK");
    assertContains(
        failure(
            command("sleep", "600").timeout(Duration.ofMillis(300)).run().assertStatus(124)
                ::assertNoHang),
        "STALL");
  }

  @Test
  void aCommandThatWasNotWatchedIsNeverClean() throws Exception {
    Samples.build("inversion", folder, "gcc -static -pthread \"$SRC\"/*.c -o static");

    assertContains(
        assertThrows(IOException.class, command("./static", "fixed")::run).getMessage(),
        "cannot watch");
    assertContains(
        failure(command("sh", "-c", "./static fixed; true").run()::assertClean),
        "could not see everything");
    assertContains(
        assertThrows(IOException.class, command("true").launcher(folder.resolve("absent"))::run)
            .getMessage(),
        "initwatch.launcher");
  }
}
