package org.initwatch.watch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.policy.Judgement;
import org.initwatch.policy.Options;
import org.initwatch.report.ci.JsonReport;
import org.initwatch.report.text.TextReport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every release must read what an earlier one wrote. Never make a {@code format-*.zip} again: a new
 * format gets a fixture of its own.
 */
class StoredFormatsTest {
  @TempDir Path folder;

  private void unpack(String fixture) throws IOException {
    try (ZipInputStream zip =
        new ZipInputStream(getClass().getResourceAsStream("/" + fixture + ".zip"))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = folder.resolve(entry.getName());
        Files.createDirectories(file.getParent());
        Files.copy(zip, file);
      }
    }
  }

  /** A shell ran three cases: phdr-walk-dladdr, ompt-early-tool-crash, ompt-openblas-livelock. */
  @Test
  void theLogOfARunGivesItsDeadlockCrashAndHazard() throws IOException {
    unpack("format-1");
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
  void theJournalOfARecordingGivesItsDeadlock() throws IOException {
    unpack("format-1");
    List<Finding> findings = findings("record");

    assertEquals(
        List.of("lock-cycle"), findings.stream().map(finding -> finding.rule().id()).toList());
    assertEquals(List.of("steps"), findings.get(0).participants());
    assertEquals(2, findings.get(0).threads().size());
  }

  /** Each has runs of some cases with their reports, and the baseline that was written for all. */
  @ParameterizedTest
  @ValueSource(strings = {"format-1-cases", "format-2-cases"})
  void storedLogsGiveTheFindingsOfTheirLiveRunsAndTheirBaselineStillMatches(String fixture)
      throws IOException {
    unpack(fixture);
    Options options = Options.parse(List.of("baseline=" + folder.resolve("baseline")));
    List<Path> runs = StoredRuns.foldersIn(folder);

    Judgement all = new Judgement(Analysis.of(StoredRuns.readAll(runs, run -> {})), options);

    assertEquals(12, all.analysis().findings().size());
    assertEquals(List.of(), all.analysis().gaps());
    assertEquals(List.of(), all.unmatchedEntries());
    assertEquals(0, all.status());
    for (Path run : runs) {
      Analysis one = Analysis.of(StoredRuns.readAll(List.of(run), unused -> {}));
      JsonNode then = new ObjectMapper().readTree(run.resolve("report.json").toFile());
      JsonNode now = new ObjectMapper().readTree(JsonReport.of(new Judgement(one, options)));
      assertEquals(
          then.findValuesAsText("fingerprint"),
          one.findings().stream().map(finding -> finding.formerView().fingerprint()).toList(),
          run.toString());
      assertEquals(
          then.findValues("participants").stream()
              .map(names -> names.valueStream().map(JsonNode::asText).toList())
              .toList(),
          one.findings().stream().map(finding -> finding.formerView().participants()).toList(),
          run.toString());
      for (String field : List.of("severity", "rule", "evidence", "breakHere", "stack")) {
        // Those reports told the user to change the interpreter, or a class for a JNI_OnLoad.
        boolean isCorrected =
            field.equals("breakHere")
                && then.at("/findings/0/fix")
                    .asText()
                    .matches("python.*|.*no class from JNI_OnLoad.*");
        assertEquals(
            isCorrected, !then.findValues(field).equals(now.findValues(field)), run + " " + field);
      }
    }
  }

  @Test
  void aFormatOneLogThatIsCutGivesAGapAndOneThatSpansTwoDaysIsWhole() throws IOException {
    unpack("format-1");
    String expected = TextReport.of(analysis("run"), List.of());
    Path file =
        Stream.of(folder.resolve("run/queue").toFile().listFiles())
            .map(File::toPath)
            .filter(each -> each.toString().endsWith(".cq4"))
            .findFirst()
            .orElseThrow();
    byte[] whole = Files.readAllBytes(file);
    int last = new String(whole, ISO_8859_1).lastIndexOf("ILOG") - Integer.BYTES;

    Files.write(file, Arrays.copyOf(Arrays.copyOf(whole, last), whole.length));
    assertEquals(
        List.of(Loss.RECORDS), analysis("run").gaps().stream().map(Event.Gap::loss).toList());

    Files.write(
        file.resolveSibling("99991231F.cq4"), Arrays.copyOfRange(whole, last, last + whole.length));
    assertEquals(expected, TextReport.of(analysis("run"), List.of()));
  }

  private Analysis analysis(String run) {
    return Analysis.of(StoredRuns.readAll(List.of(folder.resolve(run)), unused -> {}));
  }

  private List<Finding> findings(String run) {
    Analysis analysis = analysis(run);
    assertEquals(List.of(), analysis.gaps());
    return analysis.findings();
  }
}
