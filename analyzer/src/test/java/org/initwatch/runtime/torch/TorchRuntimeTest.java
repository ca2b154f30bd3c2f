package org.initwatch.runtime.torch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Clue;
import org.initwatch.event.Frames;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.FakeProcess;
import org.initwatch.runtime.ProbedProcess;
import org.junit.jupiter.api.Test;

class TorchRuntimeTest {
  private static final String ENGINE = "libtorch_cpu.so:_ZN5torch8autograd6Engine";
  private static final String START = ENGINE + "11thread_initEi:";

  private static ThreadSample thread(int tid, String... frames) {
    return new ThreadSample(
        tid,
        "",
        new Wait(Wait.State.BLOCKED, Resource.CONDITION, tid, List.of(), ""),
        List.of(),
        Frames.of(frames));
  }

  @Test
  void aBackwardPassIsUpToTheAutogradThreadThatIsAtWork() {
    FakeProcess process = new FakeProcess();
    process.isForReport = true;
    ProbedProcess probed = process.probed();

    new TorchRuntime()
        .newProbe()
        .refine(
            probed,
            List.of(
                thread(1, ENGINE + "23execute_with_graph_taskERK:"),
                thread(2, START),
                thread(3, ENGINE + "17evaluate_functionERS:", START)));

    assertEquals(List.of(Clue.of(Clue.Kind.RUNNER, 1, 3, "")), probed.background().clues());
  }
}
