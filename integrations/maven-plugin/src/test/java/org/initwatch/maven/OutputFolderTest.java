package org.initwatch.maven;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputFolderTest {
  @TempDir Path folder;

  @Test
  void onlyAnotherBuildRemovesLogsAndReportsAndItLeavesTheUsersFiles() throws Exception {
    OutputFolder output = new OutputFolder(folder);
    output.begin(Instant.EPOCH);
    Path log = Files.createDirectories(folder.resolve("logs/run/queue")).getParent();
    Path own = Files.writeString(folder.resolve("logs/server.log"), "");
    Path report = Files.writeString(folder.resolve("report.json"), "");
    output.noteUnforked(TestRunner.SUREFIRE);

    output.begin(Instant.EPOCH);
    assertEquals(List.of(log), output.logs());
    assertTrue(output.wasUnforked(TestRunner.SUREFIRE));
    assertFalse(output.wasUnforked(TestRunner.FAILSAFE));

    output.begin(Instant.EPOCH.plusMillis(1));
    assertEquals(List.of(), output.logs());
    assertFalse(Files.exists(report));
    assertFalse(output.wasUnforked(TestRunner.SUREFIRE));
    assertTrue(Files.exists(own));
  }
}
