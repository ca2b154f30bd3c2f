package org.initwatch.watch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.initwatch.process.FakeProcess.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Loss;
import org.initwatch.event.Resource;
import org.initwatch.finding.Verdict;
import org.initwatch.model.ProcessImage;
import org.initwatch.policy.ExitStatus;
import org.initwatch.policy.Options;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.ProcessView;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With /proc denied, only the shim's records can show a deadlock. */
class PatrolTest implements Patrol.Processes {
  private final FakeProcess process = new FakeProcess();
  private final Recording recording = new Recording();
  private final Patrol patrol = new Patrol(recording, this);

  @BeforeEach
  void recordACycle() {
    process.isDenied = true;
    Hold lock = new Hold(Resource.MUTEX, 64, 0, 0);
    recording.add(PID, new Event.Blocked(PID, lock, List.of(lock)));
  }

  @Test
  void afterRecordsWereLostNothingIsKilled() {
    recording.gap(Loss.RECORDS, "some records make no sense");

    assertFalse(findsDeadlock());
    assertEquals(Verdict.CLEAN, patrol.analyse().verdict());
  }

  @Test
  void whatIsKilledKeepsItsFindingThoughRecordsAreLostAfterwards() {
    assertTrue(findsDeadlock());
    recording.gap(Loss.RECORDS, "the journal was full");

    assertEquals(Verdict.DEADLOCK, patrol.analyse().verdict());
  }

  @Test
  void aKeptDeadlockIsToldOnce() {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Announcer announcer =
        new Announcer(Options.parse(List.of()), new PrintStream(text, true, UTF_8));
    announcer.tellAndKeep(patrol.analyse());
    Hold once = new Hold(Resource.ONCE, 64, 0, 0);
    recording.add(200, new Event.Blocked(200, once, List.of(once)));

    announcer.tellAndKeep(patrol.analyse());

    assertEquals(ExitStatus.FINDING, announcer.tell(patrol.analyse()));
    assertEquals(
        List.of("DEADLOCK self-deadlock", "kill -9 100", "DEADLOCK init-reentry", "kill -9 200"),
        Pattern.compile("DEADLOCK \\S+|kill -9 \\d+")
            .matcher(text.toString(UTF_8))
            .results()
            .map(MatchResult::group)
            .toList());
  }

  @Test
  void whatIsToldLaterHeedsTheBaselineAndRepeatsNothing(@TempDir Path folder) throws IOException {
    Path baseline =
        Files.writeString(folder.resolve("baseline"), "init-reentry *\nlock-order libgone.so\n");
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    Announcer announcer =
        new Announcer(
            Options.parse(List.of("baseline=" + baseline)), new PrintStream(text, true, UTF_8));
    Hold once = new Hold(Resource.ONCE, 64, 0, 0);
    recording.add(200, new Event.Blocked(200, once, List.of(once)));
    Analysis both = patrol.analyse();
    announcer.tell(both.withFindings(both.findings().subList(0, 1)));
    text.reset();

    announcer.tell(both);

    assertTrue(text.toString(UTF_8).contains("accepted by"), text::toString);
    assertFalse(text.toString(UTF_8).contains("libgone.so"), text::toString);
  }

  @Test
  void theHeartStopsWhileTheWatcherIsStuckWithAThreadStopped() {
    List<Long> beats = new ArrayList<>();
    Iterator<Long> seconds = List.of(0L, 1L, 6L, 7L, 0L).iterator();
    Heartbeat heartbeat = new Heartbeat(beats::add, () -> seconds.next() * 1_000_000_000);
    while (seconds.hasNext()) {
      heartbeat.beat();
    }
    assertEquals(List.of(2L, 3L, 4L), beats);
  }

  private boolean findsDeadlock() {
    return IntStream.range(0, 5).anyMatch(round -> patrol.round(List.of(PID)));
  }

  @Override
  public ProcessView view(int pid) {
    return process;
  }

  @Override
  public boolean runs(int pid, ProcessImage image) {
    return true;
  }

  @Override
  public String whyNotTraced() {
    return "";
  }
}
