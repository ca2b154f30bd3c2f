package org.initwatch.analysis;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.initwatch.analysis.RankFate.State;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Snapshots;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.model.Run;
import org.initwatch.model.RunBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobTest {
  private static final int PID = 100;
  private static final String BARRIER = "libmpi.so.40:PMPI_Barrier";
  private static final String WORK = "libsolver.so:factorise";

  private long clock;

  /** One rank's log. Every rank has the same pid, each on a host of its own. */
  private RunBuilder log(String... variables) {
    RunBuilder log = new RunBuilder();
    add(log, PID, new Event.RunStart(clock, "node" + clock, "", "", List.of(), List.of(variables)));
    add(log, PID, new Event.ProcessStart(1, 0, 0, 0, "/opt/app"));
    return log;
  }

  private void add(RunBuilder log, int pid, Event event) {
    log.accept(new Entry(++clock, pid, pid, event));
  }

  private Run stalledIn(String call, RunBuilder log) {
    ThreadSample thread =
        new ThreadSample(
            PID, "app", Wait.of(Wait.State.RUNNING, ""), List.of(), Scene.stack("app:main", call));
    add(log, PID, Snapshots.of(thread));
    add(log, PID, new Event.Timeout(1000));
    return log.run();
  }

  private Run ended(int waitStatus, RunBuilder log) {
    add(log, PID, new Event.ProcessEnd(waitStatus));
    return log.run();
  }

  private static List<Integer> blamed(Analysis analysis) {
    return analysis.findings().stream()
        .flatMap(finding -> finding.origins().stream())
        .map(Finding.Origin::rank)
        .toList();
  }

  private static List<Job.Peer> peers(Analysis analysis) {
    return Job.peersOf(analysis.findings().get(0), analysis);
  }

  @ParameterizedTest
  @ValueSource(strings = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"})
  void eachLaunchersVariableGivesTheRankUnlessItIsNoNumber(String name) {
    assertEquals(List.of(7), blamed(Analysis.of(List.of(stalledIn(WORK, log(name + "=7"))))));
    assertEquals(List.of(-1), blamed(Analysis.of(List.of(stalledIn(WORK, log(name + "=top"))))));
  }

  @Test
  void onlyTheInnermostLaunchersRanksCountAndChildrenInheritThem() {
    RunBuilder log = log("SLURM_PROCID=1");
    add(log, 200, new Event.ProcessStart(PID, 0, 0, 0, "/opt/worker"));
    add(log, 200, new Event.RankVariable("RANK=9"));
    add(log, 200, new Event.RankVariable("SLURM_PROCID=1"));
    add(log, 201, new Event.Forked(200, 200));
    add(log, 202, new Event.ProcessStart(200, 0, 0, 0, "/opt/with-no-environment"));
    assertEquals(List.of(-1, 9, 9, 9), log.run().images().stream().map(log.run()::rankOf).toList());
  }

  @Test
  void executorsAreNumberedButNoneIsTakenToWaitForAnother() {
    Analysis analysis =
        Analysis.of(
            List.of(
                stalledIn(WORK, log("SLURM_PROCID=0", "SPARK_EXECUTOR_ID=3")),
                ended(15, log("SPARK_EXECUTOR_ID=4"))));
    assertEquals(List.of(3), blamed(analysis));
    assertTrue(analysis.findings().get(0).origins().get(0).isExecutor());
    assertEquals(List.of(), peers(analysis));
  }

  @Test
  void theRankThatOthersWaitForIsBlamedAlone() {
    Analysis analysis =
        Analysis.of(
            List.of(
                stalledIn(BARRIER, log("RANK=0")),
                stalledIn(WORK, log("RANK=1")),
                ended(15, log("RANK=2")),
                ended(0, log("RANK=3"))));
    assertEquals(List.of(1), blamed(analysis));
    assertEquals(
        List.of(new Job.Peer(0, "MPI_Barrier", "", 0), new Job.Peer(2, "", "", 0)),
        peers(analysis));
  }

  @Test
  void eachRankHasOneFate() {
    assertEquals(
        List.of(State.WAITING, State.HUNG, State.UNFINISHED, State.FINISHED),
        fates(
            stalledIn(BARRIER, log("RANK=0")),
            stalledIn(WORK, log("RANK=1")),
            ended(15, log("RANK=2")),
            ended(0, log("RANK=3"))));
  }

  @Test
  void ofRanksThatAllWaitOnlyAnOddOneCountsAsHung() {
    assertEquals(
        List.of(State.WAITING, State.HUNG, State.WAITING),
        fates(
            stalledIn(BARRIER, log("RANK=0")),
            stalledIn("libmpi.so.40:PMPI_Bcast", log("RANK=1")),
            stalledIn(BARRIER, log("RANK=2"))));
    assertEquals(
        List.of(State.WAITING, State.FINISHED),
        fates(stalledIn(BARRIER, log("RANK=0")), ended(0, log("RANK=1"))));
  }

  private static List<State> fates(Run... runs) {
    return Job.fatesIn(Analysis.of(List.of(runs))).get(0).stream().map(RankFate::state).toList();
  }

  @Test
  void whenEveryRankWaitsNoneIsExcused() {
    Analysis analysis =
        Analysis.of(List.of(stalledIn(BARRIER, log("RANK=0")), stalledIn(BARRIER, log("RANK=1"))));
    assertEquals(List.of(0, 1), blamed(analysis));
    assertEquals(List.of(), peers(analysis));
    assertEquals(List.of(Cause.Kind.WAITS_FOR_RANKS), causes(analysis));
  }

  @ParameterizedTest
  @CsvSource({"PMPI_Bcast, RANKS_DIFFER", "PMPI_Finalize, RANK_LEAVES"})
  void ofRanksThatAllWaitTheOddOneComesFirst(String call, Cause.Kind cause) {
    Analysis analysis =
        Analysis.of(
            List.of(
                stalledIn(BARRIER, log("RANK=0")),
                stalledIn("libmpi.so.40:" + call, log("RANK=1")),
                stalledIn(BARRIER, log("RANK=2"))));

    assertEquals(List.of(1, 0, 2), blamed(analysis));
    assertEquals(List.of(cause, Cause.Kind.WAITS_FOR_RANKS), causes(analysis));
    assertEquals(List.of(0, 2), peers(analysis).stream().map(Job.Peer::rank).toList());
  }

  @Test
  void aRankThatHasEndedIsWhatTheOthersWaitFor() {
    Analysis analysis =
        Analysis.of(List.of(stalledIn(BARRIER, log("RANK=0")), ended(0, log("RANK=1"))));

    assertEquals(List.of(Cause.Kind.RANK_ENDED), causes(analysis));
  }

  private static List<Cause.Kind> causes(Analysis analysis) {
    return analysis.findings().stream()
        .map(finding -> ((Facts.Stall) finding.facts()).cause().kind())
        .toList();
  }

  @Test
  void aRankThatIsStuckInAPluginOfMpiWaitsForNoOther() {
    RunBuilder stuck = log("RANK=1");
    long insideTheCall = Scene.stack("app:main", BARRIER, WORK).get(0).stack() + 8;
    add(stuck, PID, new Event.Begin(Activity.CONSTRUCTOR, insideTheCall, 0, 0, 0, ""));
    ThreadSample thread =
        new ThreadSample(
            PID,
            "app",
            Wait.of(Wait.State.RUNNING, ""),
            List.of(),
            Scene.stack("app:main", BARRIER, WORK));
    add(stuck, PID, Snapshots.of(thread));
    add(stuck, PID, new Event.Timeout(1000));
    assertEquals(
        List.of(1), blamed(Analysis.of(List.of(stalledIn(BARRIER, log("RANK=0")), stuck.run()))));
  }

  @Test
  void anEarlierJobInTheSameFolderExcusesNoRankOfALaterOne() {
    Analysis analysis =
        Analysis.of(
            List.of(
                stalledIn(WORK, log("RANK=0")),
                ended(0, log("RANK=1")),
                ended(0, log("RANK=0")),
                stalledIn(BARRIER, log("RANK=1"))));

    assertEquals(List.of(1, 0), blamed(analysis));
  }
}
