package org.initwatch.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.initwatch.analysis.Analysis;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every release must read what the first one wrote. Never make {@code format-1.zip} again: a new
 * format gets a fixture of its own.
 */
class FormatOneTest {
  @TempDir Path folder;

  @BeforeEach
  void unpack() throws IOException {
    try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("/format-1.zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip, file);
      }
    }
  }

  /** A shell ran three cases: phdr-walk-dladdr, ompt-early-tool-crash, ompt-openblas-livelock. */
  @Test
  void theLogOfARunGivesItsDeadlockCrashAndHazard() {
    List<Finding> findings = findings("run");

    assertEquals(
        List.of(Verdict.DEADLOCK, Verdict.CRASH, Verdict.HAZARD),
        findings.stream().map(Finding::severity).toList());
    assertEquals("init-reentry", findings.get(0).rule().id());
    assertTrue(
        findings
            .get(0)
            .participants()
            .containsAll(List.of("libprofiler-sdk.so", "liblapack.so.3")));
    assertTrue(findings.get(1).participants().contains("libprofiler-sdk.so"));
    assertTrue(findings.get(2).participants().contains("libmemhooks.so"));
  }

  /** The fault tests' program loaded a library, started threads and a child, and deadlocked. */
  @Test
  void theJournalOfARecordingGivesItsDeadlock() {
    List<Finding> findings = findings("record");

    assertEquals(
        List.of("lock-cycle"), findings.stream().map(finding -> finding.rule().id()).toList());
    assertEquals(List.of("steps"), findings.get(0).participants());
    assertEquals(2, findings.get(0).threads().size());
  }

  private List<Finding> findings(String run) {
    Analysis analysis = Analysis.of(StoredRuns.readAll(List.of(folder.resolve(run)), unused -> {}));
    assertEquals(List.of(), analysis.gaps());
    return analysis.findings();
  }
}
