package org.initwatch.report;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.model.Run;
import org.initwatch.model.RunBuilder;
import org.junit.jupiter.api.Test;

class ReportFilesTest {
  private static Run run(String host, int pid, String variable) {
    RunBuilder log = new RunBuilder();
    log.accept(new Entry(1, 9, 9, new Event.RunStart(1, host, "", "", List.of(), List.of())));
    log.accept(new Entry(2, pid, pid, new Event.ProcessStart(9, 0, 0, 0, "/opt/app")));
    log.accept(new Entry(3, pid, pid, new Event.RankVariable(variable)));
    log.accept(new Entry(4, 99, 99, new Event.ProcessStart(pid, 0, 0, 0, "/opt/child")));
    return log.run();
  }

  private static String name(Run... runs) {
    return ReportFiles.named(Path.of("%h-%p-%r"), Analysis.of(List.of(runs))).toString();
  }

  @Test
  void aNameHasWhatAllItsRunsShare() {
    Run first = run("node7", 41, "SPARK_EXECUTOR_ID=2");
    assertEquals("node7-41-2", name(first));
    assertEquals("node7-all-all", name(first, run("node7", 42, "SPARK_EXECUTOR_ID=3")));
  }

  @Test
  void aHostsNameCannotLeaveTheFolder() {
    assertEquals("_._etc_p-41-all", name(run("../etc%p", 41, "")));
  }
}
