package org.initwatch.runtime.openmp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.event.Frames;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.TinyLibrary;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenMpProbeTest {
  private static TinyLibrary runtime;
  private static TinyLibrary other;

  private final FakeProcess process = new FakeProcess();

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    runtime = TinyLibrary.compile(folder, "librenamed.so", "void __kmpc_fork_call(void) {}");
    other = TinyLibrary.compile(folder, "libomp.so", "void unrelated(void) {}");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a worker with nothing to do, RT::, HOUSEKEEPING, NONE, 0",
    "a parallel region's end, RT:: app:main:__kmpc_fork_call, SPINNING, OPENMP_BARRIER, 0",
    "any other call, RT:: app:main:omp_set_lock, POLLING, SPIN_FLAG, 0",
    "a call from a tool, RT:: libtool.so:ompt_start_tool: RT:: app::, SPINNING, RUNTIME_START, 1",
    "a library that only has the name, OTHER:: app:main:__kmpc_fork_call, POLLING, SPIN_FLAG, 0"
  })
  void aSpinIsToldByHowTheRuntimeWasEntered(
      String what, String stack, Wait.State state, String resource, int owners) throws IOException {
    Wait wait = refine(stack).get(0).waiting();

    assertEquals(
        List.of(state, resource, owners),
        List.of(wait.state(), wait.resource().name(), wait.owners().size()),
        what);
  }

  @Test
  void everyCallWaitsForTheThreadThatIsStartingATool() throws IOException {
    Wait wait =
        refine("RT:: app:main:__kmpc_fork_call", "libtool.so:ompt_start_tool: RT:: app::")
            .get(0)
            .waiting();

    assertEquals(
        new Wait(Wait.State.SPINNING, Resource.RUNTIME_START, 0, List.of(1), "librenamed.so"),
        wait);
  }

  private List<ThreadSample> refine(String... stacks) throws IOException {
    String runtimePath = process.load(runtime).path();
    String otherPath = process.load(other).path();
    List<ThreadSample> threads = new ArrayList<>();
    for (String stack : stacks) {
      String[] frames =
          stack.replace("RT:", runtimePath + ":").replace("OTHER:", otherPath + ":").split(" ", -1);
      Wait spin = new Wait(Wait.State.POLLING, Resource.SPIN_FLAG, 0, List.of(), "");
      threads.add(new ThreadSample(threads.size(), "", spin, List.of(), Frames.of(frames)));
    }
    return new OpenMpProbe().refine(process.probed(), threads);
  }
}
