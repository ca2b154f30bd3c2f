package org.initwatch.rules;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Stacks;
import org.jspecify.annotations.Nullable;

/** Threads that can never go on: a closed cycle, or a wait that nobody is left to end. */
public final class Deadlocks implements Rule {

  /** Whether a snapshot shows a deadlock; the watcher asks before it takes a closer look. */
  public static boolean areIn(Event.Snapshot snapshot, @Nullable ProcessImage process) {
    return !knots(new WaitGraph(snapshot), snapshot, process).isEmpty();
  }

  /**
   * The threads of a snapshot that can never go on, whether or not that is a fault. If no other can
   * act, that includes a runtime's idle ones.
   */
  public static Set<Integer> stuckIn(Event.Snapshot snapshot) {
    WaitGraph graph = new WaitGraph(snapshot);
    boolean anyCanAct =
        snapshot.threads().stream()
            .anyMatch(
                thread ->
                    !graph.isStuck(thread) && thread.waiting().state() != Wait.State.HOUSEKEEPING);
    return (anyCanAct ? graph.stuckThreads() : snapshot.threads())
        .stream().map(ThreadSample::tid).collect(Collectors.toSet());
  }

  /** Whether an alarm is all that keeps a snapshot from showing a deadlock. */
  static boolean awaitAlarm(Event.Snapshot snapshot, ProcessImage process) {
    return snapshot.alarmSet()
        && !knotsButForAlarm(new WaitGraph(snapshot), snapshot, process).isEmpty();
  }

  /** Whether the shim's records alone show one. */
  public static boolean areRecordedIn(ProcessImage process) {
    return !new WaitGraph(RecordedWaits.of(process)).cycles().isEmpty();
  }

  @Override
  public List<Finding> apply(Run run, ProcessImage process) {
    Event.Snapshot probed = process.snapshot();
    // With a record missing, a wait that ended may look as if it had not.
    if (probed == null
        && (process.threads().stream().allMatch(thread -> thread.blocked() == null)
            || run.gaps().stream().anyMatch(gap -> gap.loss() == Loss.RECORDS))) {
      return List.of();
    }
    Event.Snapshot snapshot = probed != null ? probed : RecordedWaits.withSymbols(run, process);
    WaitGraph graph = new WaitGraph(snapshot);
    return knots(graph, snapshot, process).stream()
        .map(knot -> new DeadlockReport(run, process, snapshot, graph, knot).finding())
        .toList();
  }

  /**
   * The threads of one deadlock; each waits for the next.
   *
   * @param closed whether the last waits for something that the first is known to own
   */
  record Knot(List<ThreadSample> threads, boolean closed) {}

  private static List<Knot> knots(
      WaitGraph graph, Event.Snapshot snapshot, @Nullable ProcessImage process) {
    return snapshot.alarmSet() ? List.of() : knotsButForAlarm(graph, snapshot, process);
  }

  private static List<Knot> knotsButForAlarm(
      WaitGraph graph, Event.Snapshot snapshot, @Nullable ProcessImage process) {
    List<Knot> knots = new ArrayList<>();
    graph.cycles().forEach(cycle -> knots.add(new Knot(cycle, true)));
    if (knots.isEmpty()) {
      // Where several threads wait for nobody, the fault is the one that holds most others up.
      graph.stuckThreads().stream()
          .filter(
              thread ->
                  graph.owners(thread).isEmpty() && thread.waiting().state() != Wait.State.PAUSED)
          .map(root -> chainTo(graph, root, process))
          .filter(chain -> isFault(graph, snapshot, chain, process))
          .max(
              Comparator.comparingInt((List<ThreadSample> chain) -> chain.size())
                  .thenComparing(
                      chain -> Stacks.isStartingOrExiting(process, chain.get(chain.size() - 1))))
          .ifPresent(chain -> knots.add(new Knot(chain, false)));
    }
    return knots;
  }

  // The waiter that best explains why the root matters, and the threads between the two.
  private static List<ThreadSample> chainTo(
      WaitGraph graph, ThreadSample root, @Nullable ProcessImage process) {
    Map<Integer, ThreadSample> next = graph.pathsTo(root);
    String library = Stacks.waitingModule(root.frames());
    Function<ThreadSample, Integer> weight =
        waiter ->
            (waiter.waiting().resource() == Resource.THREAD ? 0 : 2)
                + (Stacks.isStartingOrExiting(process, waiter) ? 1 : 0)
                + (waiter.waiting().resource() != Resource.THREAD
                        && waiter.frames().stream()
                            .anyMatch(frame -> frame.module().equals(library))
                    ? 4
                    : 0);
    List<ThreadSample> chain = new ArrayList<>();
    ThreadSample first =
        next.keySet().stream()
            .map(graph::thread)
            .filter(waiter -> weight.apply(waiter) > 0)
            .max(Comparator.comparing(weight))
            .orElse(root);
    for (ThreadSample at = first; at != null; at = next.get(at.tid())) {
      chain.add(at);
    }
    return chain;
  }

  // Threads that all sleep in main may be a program that is done, and waits to be killed.
  private static boolean isFault(
      WaitGraph graph,
      Event.Snapshot snapshot,
      List<ThreadSample> chain,
      @Nullable ProcessImage process) {
    ThreadSample root = chain.get(chain.size() - 1);
    Wait wait = root.waiting();
    boolean blocksLock =
        chain.stream()
            .limit(chain.size() - 1L)
            .anyMatch(thread -> thread.waiting().resource() != Resource.THREAD);
    if (graph.hasLostOwner(root)
        || wait.resource().isInitialisation()
        || wait.resource().isPthreadLock()) {
      return true;
    }
    if (wait.resource() == Resource.OPENMP_BARRIER || wait.resource() == Resource.RUNTIME_LOCK) {
      // Seen only from time to time, a spin at a barrier or a busy lock may be a new one each time.
      boolean alone = snapshot.threads().size() == 1;
      return blocksLock
          || (snapshot.forked() && alone)
          || (wait.state() == Wait.State.BLOCKED
              && wait.resource() == Resource.OPENMP_BARRIER
              && graph.stuckThreads().size() == snapshot.threads().size());
    }
    boolean inPhase =
        chain.stream().anyMatch(thread -> Stacks.isStartingOrExiting(process, thread));
    boolean reenters = Stacks.reentered(root.frames()) != null;
    // A task that waits for a task which no thread is left to run.
    if (wait.resource() == Resource.JAVA_TASK && (blocksLock || inPhase)) {
      return true;
    }
    // A spin may be how a process waits to be killed, but not one that has entered its lock twice.
    // Libraries call the program back all the time, so there the function itself must be
    // re-entered.
    boolean inProgram = Names.fileName(Stacks.waitingModule(root.frames())).equals(snapshot.name());
    if (wait.resource() == Resource.SPIN_FLAG
        && reenters
        && (!inProgram
            || Stacks.reentersFunction(root.frames())
            || Stacks.isInSignalHandler(root.frames()))) {
      return true;
    }
    if (graph.catchesTermination()) {
      return inPhase && (blocksLock || reenters || wait.resource() == Resource.CONDITION);
    }
    return inPhase
        || blocksLock
        || (snapshot.forked() && snapshot.threads().size() == 1 && !snapshot.idlesOnItsOwn())
        || DeadlockReport.isHandlerThread(root, snapshot);
  }
}
