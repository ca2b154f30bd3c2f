package org.initwatch.report.html;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.Snapshots;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.RunBuilder;
import org.initwatch.policy.Examples;
import org.junit.jupiter.api.Test;

class SheetsTest {
  private static final int PID = 7;
  private static final long MILLI = 1_000_000;

  private final RunBuilder log = new RunBuilder();

  SheetsTest() {
    at(0, new Event.RunStart(0, "node", "", "", List.of("./app"), List.of()));
    at(0, new Event.ProcessStart(1, 0, 0, 0, "/opt/app"));
    at(1, new Event.Begin(Activity.DLOPEN, 8, 0, 0, 0, "libslow.so"));
  }

  private void at(long millis, Event event) {
    log.accept(new Entry(millis * MILLI, PID, PID, event));
  }

  private Analysis analysis() {
    return Analysis.of(List.of(log.run()));
  }

  private List<String> waits() {
    return new Sheets(analysis())
        .all().get(0).bars().all().stream()
            .filter(bar -> bar.depth() < 0)
            .map(
                bar ->
                    "%s, %d to %d"
                        .formatted(
                            bar.title(), bar.start() / MILLI, (bar.start() + bar.length()) / MILLI))
            .toList();
  }

  // As the watcher logs them: with the time of the last record.
  private void stall(Event.Timeout timeout) {
    ThreadSample thread =
        new ThreadSample(PID, "app", Wait.of(Wait.State.EXTERNAL, "poll"), List.of(), List.of());
    at(1, Snapshots.of(thread));
    at(1, timeout);
  }

  @Test
  void aRecordedWaitLastsUntilItsThreadsNextRecord() {
    at(10, new Event.Blocked(8, new Hold(Resource.MUTEX, 64, 0, 0), List.of()));
    at(30, new Event.Unblocked());
    at(50, new Event.ProcessEnd(0));
    assertEquals(List.of("waits for a mutex, 10 to 30"), waits());
  }

  @Test
  void aStallReachesItsTimeLimit() {
    stall(new Event.Timeout(5000));
    assertEquals(List.of("sleeps in poll, 1 to 5000"), waits());
  }

  @Test
  void timeWithoutProgressCountsFromTheLastRecord() {
    stall(new Event.Timeout(5000, true, 0));
    assertEquals(List.of("sleeps in poll, 1 to 5001"), waits());
  }

  @Test
  void aThreadOfWhichTheLogHasNothingStillGetsBothLinks() {
    Sheets sheets = new Sheets(Examples.analysis(Examples.DEADLOCK));
    List<FindingLinks.Target> threads = sheets.links().get(0).threads();
    assertEquals(2, threads.size());
    for (FindingLinks.Target target : threads) {
      Sheet sheet = sheets.all().get(target.sheet());
      assertEquals(
          sheet.stacks().get(target.stack()).actor().tid(),
          sheet.bars().all().get(target.bar()).tid());
    }
  }

  @Test
  void theBugReportHasThePlatformOfTheLogOrSaysThatItLacksOne() {
    String old = BugReport.of(analysis(), new Sheets(analysis()));
    assertTrue(old.contains("glibc     not recorded\nKernel    not recorded\n"), old);

    at(1, new Event.Platform("3.10.0-1160.el7", List.of("2.17 (GNU libc)")));
    String text = BugReport.of(analysis(), new Sheets(analysis()));
    assertTrue(text.contains("glibc     2.17 (GNU libc)\nKernel    Linux 3.10.0-1160.el7\n"), text);
  }
}
