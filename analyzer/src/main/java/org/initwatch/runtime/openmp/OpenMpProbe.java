package org.initwatch.runtime.openmp;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** libomp and libgomp: their waits have no time limit, whether they spin or sleep. */
final class OpenMpProbe implements RuntimeProbe {
  private static final Pattern BARRIER_ENTRY =
      Pattern.compile(
          "__kmpc_(fork_call|barrier|cancel_barrier|reduce|end_reduce).*|GOMP_(parallel|barrier|loop_end|sections_end|single_copy).*");

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    Map<String, Boolean> runtimes = new HashMap<>();
    return threads.stream()
        .map(
            thread -> {
              List<Stacks.Segment> segments = Stacks.segments(thread.frames());
              boolean waits =
                  thread.waiting().state().canBeStuck()
                      && thread.waiting().owners().isEmpty()
                      && !segments.isEmpty();
              return waits
                      && runtimes.computeIfAbsent(
                          segments.get(0).module(),
                          unused -> isRuntime(process.objectOf(segments.get(0).entry())))
                  ? describe(process, thread, segments, threads)
                  : thread;
            })
        .toList();
  }

  private static boolean isRuntime(@Nullable LoadedObject object) {
    return object != null
        && (object.addressOf("__kmpc_fork_call") != 0
            || object.addressOf("GOMP_parallel_start") != 0);
  }

  private static ThreadSample describe(
      ProbedProcess process,
      ThreadSample thread,
      List<Stacks.Segment> segments,
      List<ThreadSample> threads) {
    String runtime = segments.get(0).module();
    Wait wait = thread.waiting();
    Wait.State state =
        wait.state() == Wait.State.BLOCKED ? Wait.State.BLOCKED : Wait.State.SPINNING;
    if (segments.size() == 1) {
      return thread.with(Wait.of(Wait.State.HOUSEKEEPING, "an idle OpenMP worker"));
    }
    if (BARRIER_ENTRY.matcher(Stacks.entryName(thread.frames(), segments.get(0))).matches()
        && threads.stream().noneMatch(other -> isStarting(process, other, runtime))) {
      return thread.with(new Wait(state, OpenMpRuntime.BARRIER, 0, List.of(), ""));
    }
    // Tools are started under the init lock, and no OpenMP call returns until it is released.
    List<Integer> starters =
        threads.stream()
            .filter(other -> isStarting(process, other, runtime))
            .map(ThreadSample::tid)
            .toList();
    return starters.isEmpty()
        ? thread
        : thread.with(
            new Wait(state, Resource.RUNTIME_START, 0, starters, Names.fileName(runtime)));
  }

  private static boolean isStarting(ProbedProcess process, ThreadSample thread, String runtime) {
    ProcessImage image = process.image();
    List<Span> spans = image == null ? List.of() : Stacks.liveSpans(image, thread);
    if (spans.stream()
        .anyMatch(
            span ->
                span.activity().isToolStart()
                    && span.caller().libraryName().equals(Names.fileName(runtime)))) {
      return true;
    }
    List<Stacks.Segment> segments = Stacks.segments(thread.frames());
    return IntStream.range(1, segments.size())
        .anyMatch(
            i ->
                segments.get(i).module().equals(runtime)
                    && Stacks.entryName(thread.frames(), segments.get(i - 1))
                        .equals(OpenMpRuntime.START_TOOL));
  }
}
