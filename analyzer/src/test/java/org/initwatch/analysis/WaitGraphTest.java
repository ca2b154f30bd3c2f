package org.initwatch.analysis;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.initwatch.analysis.waits.Node;
import org.initwatch.analysis.waits.ProcessState;
import org.initwatch.analysis.waits.WaitGraph;
import org.initwatch.event.Background;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.finding.Finding;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.RunBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WaitGraphTest {
  @Property(seed = "2", tries = 1500)
  void theWaitGraphGivesRealCyclesAndLeavesNoneUntouched(@ForAll Random random) {
    int count = 1 + random.nextInt(7);
    Map<Integer, List<Integer>> waitsFor = new HashMap<>();
    List<ThreadSample> threads = new ArrayList<>();
    for (int tid = 1; tid <= count; tid++) {
      boolean blocked = random.nextInt(4) > 0;
      List<Integer> owners =
          random.ints(1 + random.nextInt(2), 1, count + 1).distinct().boxed().toList();
      waitsFor.put(tid, blocked ? owners : List.of());
      Wait.State state = blocked ? Wait.State.BLOCKED : Wait.State.EXTERNAL;
      threads.add(
          new ThreadSample(
              tid,
              "t",
              new Wait(state, Resource.WRITE_LOCK, tid, owners, ""),
              List.of(),
              List.of()));
    }

    ProcessState process = state(1, threads);
    WaitGraph graph = new WaitGraph(List.of(process));

    for (Node node : process.threads()) {
      assertEquals(reachesCycle(waitsFor, List.of(node.thread().tid())), node.isStuck());
    }
    Map<Integer, List<Integer>> rest = new HashMap<>(waitsFor);
    for (List<Node> cycle : graph.cycles()) {
      for (int i = 0; i < cycle.size(); i++) {
        List<Integer> owners = rest.put(cycle.get(i).thread().tid(), List.of());
        assertTrue(owners.contains(cycle.get((i + 1) % cycle.size()).thread().tid()));
      }
    }
    assertFalse(rest.keySet().stream().anyMatch(tid -> reachesCycle(rest, List.of(tid))));
  }

  private static boolean reachesCycle(Map<Integer, List<Integer>> waitsFor, List<Integer> path) {
    return waitsFor.get(path.get(path.size() - 1)).stream()
        .anyMatch(
            next ->
                path.contains(next)
                    || reachesCycle(
                        waitsFor, Stream.concat(path.stream(), Stream.of(next)).toList()));
  }

  @ParameterizedTest
  @CsvSource({"BLOCKED, 1", "EXTERNAL, 0"})
  void aCycleMayRunThroughTwoProcessesWhoseThreadsShareAnId(Wait.State second, int findings) {
    RunBuilder log = new RunBuilder();
    log.accept(new Entry(0, 10, 10, snapshot(List.of(waitingFor(20, Wait.State.BLOCKED)))));
    log.accept(new Entry(0, 20, 20, snapshot(List.of(waitingFor(10, second)))));

    List<Finding> found = Analysis.of(List.of(log.run())).findings();

    assertEquals(findings, found.size());
    found.forEach(
        finding ->
            assertEquals(
                List.of(10, 20), finding.origins().stream().map(Finding.Origin::pid).toList()));
  }

  @Test
  void anOwnerInAProcessThatWasNotSeenMayBeAlive() {
    ProcessState process = state(10, List.of(waitingFor(20, Wait.State.BLOCKED)));
    new WaitGraph(List.of(process));
    assertTrue(process.threads().stream().allMatch(Node::canAct));
  }

  private static ThreadSample waitingFor(int pid, Wait.State state) {
    Wait wait = new Wait(state, Resource.MUTEX, pid, List.of(7), "", pid);
    return new ThreadSample(7, "t", wait, List.of(), List.of());
  }

  private static ProcessState state(int pid, List<ThreadSample> threads) {
    return new ProcessState(ProcessImage.unrecorded(pid, 0), snapshot(threads));
  }

  private static Event.Snapshot snapshot(List<ThreadSample> threads) {
    return new Event.Snapshot(
        "app", 0, false, false, false, true, threads, 0, false, false, Background.NONE);
  }
}
