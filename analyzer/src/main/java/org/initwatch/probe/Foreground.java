package org.initwatch.probe;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;

/**
 * What the last look showed of the threads, by their own ids.
 *
 * @param awaited the main thread and those that it waits for, in order
 * @param spinning those that only go round
 * @param awaitingGpu those that wait for a GPU, asleep or not
 */
record Foreground(List<Integer> awaited, Set<Integer> spinning, Set<Integer> awaitingGpu) {
  static final Foreground NONE = new Foreground(List.of(), Set.of(), Set.of());

  /** The one that follows this. */
  Foreground next(List<ThreadSample> threads) {
    Map<Integer, Wait> waits = new LinkedHashMap<>();
    threads.stream()
        .filter(thread -> thread.waiting().state() != Wait.State.HOUSEKEEPING)
        .forEach(thread -> waits.put(thread.tid(), thread.waiting()));
    List<Integer> awaited = new ArrayList<>(waits.keySet().stream().limit(1).toList());
    for (int i = 0; i < awaited.size(); i++) {
      Wait wait = waits.get(awaited.get(i));
      awaited.addAll(
          wait == null
              ? List.of()
              : wait.owners().stream().filter(owner -> !awaited.contains(owner)).toList());
    }
    waits
        .values()
        .removeIf(
            wait -> wait.state() != Wait.State.SPINNING && wait.state() != Wait.State.POLLING);
    return new Foreground(
        awaited,
        waits.keySet(),
        threads.stream()
            .filter(this::awaitsGpu)
            .map(ThreadSample::tid)
            .collect(Collectors.toSet()));
  }

  // Between two naps it has no stack.
  private boolean awaitsGpu(ThreadSample thread) {
    return thread.waiting().isForGpu()
        || (thread.frames().isEmpty() && awaitingGpu.contains(thread.tid()));
  }
}
