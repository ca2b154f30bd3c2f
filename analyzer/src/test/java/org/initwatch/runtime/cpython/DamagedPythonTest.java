package org.initwatch.runtime.cpython;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.initwatch.event.Frames;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.Mappings;
import org.initwatch.process.Memory;
import org.initwatch.process.ProcessView;
import org.initwatch.process.SystemCall;
import org.initwatch.process.live.LiveProcess;
import org.initwatch.process.live.PtraceTracer;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.runtime.ProbedProcess;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A real interpreter's memory, with some of what the probe reads of it changed at random. */
class DamagedPythonTest {
  private static final String PROGRAM =
      """
      import queue, threading, time
      lock, jobs = threading.Lock(), queue.Queue()
      def hold():
          with lock:
              jobs.get()
      def want():
          with lock:
              pass
      for target in hold, want:
          threading.Thread(target=target).start()
          time.sleep(0.1)
      print(flush=True)
      """;

  @Test
  @Timeout(120)
  void damageCostsFramesAndNeverThrows() throws Exception {
    Process python = new ProcessBuilder("/usr/bin/python3", "-c", PROGRAM).start();
    try {
      assertEquals('\n', python.getInputStream().read());
      ProcessView view = new LiveProcess((int) python.pid(), new PtraceTracer(tid -> {}));
      List<ThreadSample> threads = asleepOnSemaphores(view);
      try (ProcessView.Contents contents = view.open(view.pid())) {
        ElfFiles files = new ElfFiles();
        Set<List<ThreadSample>> outcomes = new HashSet<>();
        for (int seed = 0; seed < 400; seed++) {
          ProbedProcess process =
              new ProbedProcess(view, new Damaged(contents, seed), null, files, true);
          List<ThreadSample> seen = new CPythonProbe().refine(process, threads);

          assertEquals(3, seen.size());
          assertTrue(seed > 0 || seen.get(2).waiting().owners().equals(List.of(seen.get(1).tid())));
          outcomes.add(seen);
        }
        assertTrue(outcomes.size() > 10, "the damage reached too little");
      }
    } finally {
      python.destroyForcibly();
    }
  }

  private static List<ThreadSample> asleepOnSemaphores(ProcessView view) throws Exception {
    List<ThreadSample> threads = new ArrayList<>();
    String program = Path.of("/usr/bin/python3").toRealPath().toString();
    for (int tid : view.threads()) {
      SystemCall call;
      while ((call = view.systemCall(tid)) == null || !call.isUntimedFutexWait()) {
        Thread.sleep(10);
      }
      Wait wait =
          new Wait(Wait.State.BLOCKED, Resource.SEMAPHORE, call.futexAddress(), List.of(), "");
      threads.add(
          new ThreadSample(
              tid,
              "",
              wait,
              List.of(),
              List.of(Frames.of(program + "::").get(0).at(call.stack()))));
    }
    return threads;
  }

  /** The seed is how many words in ten thousand are changed. */
  private record Damaged(ProcessView.Contents real, int seed) implements ProcessView.Contents {
    @Override
    public Memory memory() {
      return (address, into) -> {
        int count = real.memory().read(address, into);
        Random random = new Random(address * 1009 + seed);
        ByteBuffer words = ByteBuffer.wrap(into).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = 0; at + 8 <= count; at += 8) {
          long[] wrong = {
            0, -1, address, words.getLong(0), words.getLong(at) ^ 1L << random.nextInt(64)
          };
          if (random.nextInt(10_000) < seed) {
            words.putLong(at, wrong[random.nextInt(wrong.length)]);
          }
        }
        return count;
      };
    }

    @Override
    public String executable() {
      return real.executable();
    }

    @Override
    public Mappings mappings() {
      return real.mappings();
    }

    @Override
    public List<Path> filesOf(Mappings.Mapping mapping) {
      return real.filesOf(mapping);
    }

    @Override
    public void close() {}
  }
}
