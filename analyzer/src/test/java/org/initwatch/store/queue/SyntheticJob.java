package org.initwatch.store.queue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.initwatch.event.Background;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.store.LogFolders;

/**
 * Writes the logs of a made-up PyTorch job at its time limit: {@code SyntheticJob DIR HOSTS}. Each
 * host has one log of 8 ranks, and each rank 12 threads. Rank 4321 is in another collective.
 */
public final class SyntheticJob {
  private static final int RANKS_A_HOST = 8;
  private static final int ODD_RANK = 4321;
  private static final String TORCH = "/opt/env/lib/python3.12/site-packages/torch/";

  private SyntheticJob() {}

  public static void main(String[] arguments) {
    for (int host = 0; host < Integer.parseInt(arguments[1]); host++) {
      try (LogWriter log = new LogWriter(LogFolders.create(Path.of(arguments[0]), "node" + host))) {
        log.add(
            new Entry(
                1,
                1,
                1,
                new Event.RunStart(host, "node" + host, "/job", "torchrun", List.of(), List.of())));
        for (int pid = 100; pid < 100 + RANKS_A_HOST; pid++) {
          for (Event event : rank(pid, host * RANKS_A_HOST + pid - 100)) {
            log.add(new Entry(2, pid, pid, event));
          }
        }
        log.flush(0, true);
      }
    }
  }

  private static List<Event> rank(int pid, int rank) {
    List<Frame> stack = nativeFrames(12);
    List<Frame> source = new ArrayList<>(stack);
    source.add(
        python(
            "torch",
            rank == ODD_RANK ? "barrier" : "all_reduce",
            TORCH + "distributed/distributed_c10d.py",
            2900));
    source.add(python("train.py", "step", "/job/train.py", rank == ODD_RANK ? 88 : 61));
    Wait wait = new Wait(Wait.State.BLOCKED, Resource.CONDITION, 4096, List.of(), "");
    List<ThreadSample> threads =
        new ArrayList<>(
            List.of(new ThreadSample(pid, "MainThread", wait, List.of(), stack, source)));
    for (int i = 1; i < 12; i++) {
      threads.add(new ThreadSample(pid * 100 + i, "worker", wait, List.of(), nativeFrames(5)));
    }
    return List.of(
        new Event.ProcessStart(1, 0, 0, 0, "/opt/env/bin/python3.12"),
        new Event.RankVariable("RANK=" + rank),
        new Event.Snapshot(
            "python3.12", 0, false, false, false, true, threads, 0, false, false, Background.NONE),
        new Event.Timeout(600_000));
  }

  private static List<Frame> nativeFrames(int count) {
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new Frame(
                    Language.NATIVE,
                    64L * i,
                    TORCH + "lib/libtorch_cpu.so",
                    4096L * i,
                    4096L * i,
                    "c10d::step" + i + "()",
                    "",
                    "",
                    0))
        .toList();
  }

  private static Frame python(String module, String function, String file, int line) {
    return new Frame(Language.PYTHON, 4096, module, 0, 0, function, "", file, line);
  }
}
