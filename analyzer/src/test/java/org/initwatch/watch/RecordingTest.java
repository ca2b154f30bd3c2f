package org.initwatch.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.initwatch.Damage;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Entry;
import org.initwatch.event.Failure;
import org.initwatch.event.RandomEvents;
import org.initwatch.finding.Verdict;
import org.initwatch.policy.ExitStatus;
import org.initwatch.policy.Options;
import org.initwatch.report.Reports;
import org.initwatch.report.inventory.DiffReport;
import org.initwatch.report.inventory.LibsReport;
import org.initwatch.report.text.Timeline;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.store.LogFolders;
import org.initwatch.store.journal.Journal;
import org.initwatch.store.journal.JournalWriter;
import org.initwatch.store.queue.LogReader;
import org.initwatch.store.queue.SyntheticLog;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecordingTest {
  private Path folder;

  @BeforeEach
  @BeforeTry
  void create() throws IOException {
    folder = Files.createTempDirectory("initwatch-test");
  }

  @AfterEach
  @AfterTry
  void remove() {
    LogFolders.remove(folder);
  }

  @Test
  void aJournalIsLoggedOnceAndGivesTheSameFindingsEachTime() throws IOException {
    record("run");
    Analysis first = analyse("run");
    assertTrue(LogReader.exists(folder.resolve("run")));
    assertEquals(Verdict.DEADLOCK, first.verdict());
    assertEquals(List.of(), first.gaps());
    assertEquals(first.findings(), analyse("run").findings());
    assertEquals(first.runs().get(0).eventCount(), analyse("run").runs().get(0).eventCount());
  }

  @Test
  void damageToAJournalIsReportedByEveryLaterAnalysisToo() throws IOException {
    Path journal = record("run");
    byte[] bytes = Files.readAllBytes(journal);
    Arrays.fill(bytes, 1000, 1100, (byte) 0);
    Files.write(journal, bytes);
    assertEquals(List.of(Journal.DAMAGE), analyse("run").gaps());
    assertEquals(List.of(Journal.DAMAGE), analyse("run").gaps());
  }

  @Test
  void aLogIsStillReadWhenItsJournalIsRuinedOrGone() throws IOException {
    Path journal = record("run");
    analyse("run");
    Files.write(journal, new byte[0]);
    assertTrue(analyse("run").gaps().get(0).text().contains("empty or cut short"));
    Files.delete(journal);
    assertTrue(analyse("run").gaps().get(0).text().contains("what followed is missing"));
  }

  @Test
  void oneUnreadableRankDoesNotHideAnothersDeadlock() throws IOException {
    Files.write(record("bad"), new byte[0]);
    record("good");
    Analysis analysis = analyse("bad", "good");
    assertEquals(Verdict.DEADLOCK, analysis.verdict());
    assertTrue(analysis.gaps().get(0).text().contains("bad/journal is not a journal"));
    assertThrows(Failure.class, () -> analyse("bad"));
  }

  @Test
  void aJournalOrQueueWithNoEventIsRefused() throws IOException {
    new JournalWriter(Files.createDirectory(folder.resolve("a")).resolve("journal")).close();
    Files.createFile(Files.createDirectories(folder.resolve("b/queue")).resolve("1.cq4"));
    for (String run : List.of("a", "b")) {
      assertTrue(
          assertThrows(Failure.class, () -> analyse(run))
              .getMessage()
              .contains("empty or damaged"));
    }
  }

  @Property(seed = "1", tries = 40)
  void aDamagedJournalNeverTurnsADeadlockIntoAnAllClear(@ForAll Random random) throws IOException {
    Path journal = record("run");
    Files.write(journal, Damage.to(Files.readAllBytes(journal), 0, 6000, random));
    try {
      Analysis analysis = analyse("run");
      assertTrue(analysis.verdict() == Verdict.DEADLOCK || !analysis.gaps().isEmpty());
    } catch (Failure refusal) {
      assertTrue(refusal.getMessage().contains(folder.toString()));
    }
  }

  @Property(seed = "2", tries = 150)
  void eventsThatMakeNoSenseStillGiveEveryReport(@ForAll Random random) {
    Analysis analysis;
    try (Recording recording = new Recording()) {
      for (int i = 0; i < 150; i++) {
        Entry entry = RandomEvents.entry(random);
        recording.learn(entry);
      }
      analysis = Resolver.analyse(recording, new ElfFiles());
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(text, true, UTF_8);
    List<String> files =
        Stream.of(Options.Output.values())
            .map(each -> each.key() + "=" + folder.resolve(each.key()))
            .toList();

    int status = Reports.publish(analysis, Options.parse(files), out);
    Timeline.print(analysis.runs().get(0), out);
    LibsReport.print(analysis.runs(), out);
    DiffReport.print(analysis, analysis, out);

    assertNotEquals(ExitStatus.OWN_FAILURE, status, text.toString(UTF_8));
  }

  private Path record(String run) throws IOException {
    Path journal = Files.createDirectory(folder.resolve(run)).resolve(Journal.FILE_NAME);
    List<Entry> entries = new ArrayList<>();
    SyntheticLog.generate(0, entries::add);
    try (JournalWriter writer = new JournalWriter(journal)) {
      for (Entry entry : entries) {
        writer.append(entry);
      }
    }
    return journal;
  }

  private Analysis analyse(String... runs) {
    return Analysis.of(
        StoredRuns.readAll(Stream.of(runs).map(folder::resolve).toList(), run -> {}));
  }
}
