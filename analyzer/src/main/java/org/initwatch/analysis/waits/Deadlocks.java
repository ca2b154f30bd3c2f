package org.initwatch.analysis.waits;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** Finds closed cycles, and waits that nobody is left to end. */
public final class Deadlocks {
  private Deadlocks() {}

  /** Those of a run, in one graph. They include any that an alarm may yet end. */
  public static List<WaitChain> in(Run run, Function<Place, Event.Symbol> symbols) {
    List<ProcessState> processes = new ArrayList<>();
    for (ProcessImage image : run.images()) {
      Event.Snapshot snapshot = image.snapshot();
      if (snapshot != null) {
        processes.add(new ProcessState(image, snapshot));
      } else if (RecordedWaits.canBeTrusted(run, image)) {
        processes.add(new ProcessState(image, RecordedWaits.of(image, symbols)));
      }
    }
    return in(new WaitGraph(processes));
  }

  /** Whether the shim's records alone show one, as {@link #in} would find it. */
  public static boolean areRecordedIn(Run run, ProcessImage image) {
    return RecordedWaits.canBeTrusted(run, image) && areIn(recordedSnapshot(run, image), image);
  }

  /** What the shim's records say of a process's waits, with the symbols that the run has. */
  public static Event.Snapshot recordedSnapshot(Run run, ProcessImage image) {
    return RecordedWaits.of(
        image, place -> Objects.requireNonNullElse(run.symbol(place), Event.Symbol.UNKNOWN));
  }

  /** Whether one snapshot shows one. The image is null for a process without records. */
  public static boolean areIn(Event.Snapshot snapshot, @Nullable ProcessImage image) {
    return !snapshot.alarmSet() && !stuckIn(snapshot, image).isEmpty();
  }

  /**
   * If a snapshot shows a deadlock, alarms aside, the threads that can never go on. If no other can
   * act, that includes a runtime's idle ones.
   */
  public static Set<Integer> stuckIn(Event.Snapshot snapshot, @Nullable ProcessImage image) {
    ProcessState process =
        new ProcessState(image == null ? ProcessImage.unrecorded(0, 0) : image, snapshot);
    if (in(new WaitGraph(List.of(process))).isEmpty()) {
      return Set.of();
    }
    boolean anyCanAct = process.threads().stream().anyMatch(Node::canAct);
    return process.threads().stream()
        .filter(node -> node.isStuck() || !anyCanAct)
        .map(node -> node.thread().tid())
        .collect(Collectors.toSet());
  }

  private static List<WaitChain> in(WaitGraph graph) {
    List<WaitChain> chains = new ArrayList<>();
    Set<ProcessState> inCycles = new HashSet<>();
    for (List<Node> cycle : graph.cycles()) {
      chains.add(new WaitChain(cycle, true));
      cycle.forEach(node -> inCycles.add(node.process()));
    }
    for (ProcessState process : graph.processes()) {
      if (!inCycles.contains(process)) {
        waitForNobodyIn(process).ifPresent(chains::add);
      }
    }
    return chains;
  }

  // Where several threads wait for nobody, the fault is the one that holds most others up. A core
  // shows neither timers nor other processes, so there only a wait for oneself is sure.
  private static Optional<WaitChain> waitForNobodyIn(ProcessState process) {
    return process.threads().stream()
        .filter(node -> node.isStuck() && node.owners.isEmpty())
        .filter(root -> root.waiting().state() != Wait.State.PAUSED)
        .filter(root -> !process.isOfCore() || root.holdsWhatItWaitsFor() || root.reentersStartUp())
        .map(Deadlocks::chainTo)
        .filter(FaultGround::anyHoldsFor)
        .max(
            Comparator.comparingInt((WaitChain chain) -> chain.threads().size())
                .thenComparing(chain -> chain.last().isStartingOrExiting()));
  }

  // The waiter that best explains why the root matters, and the threads between the two.
  private static WaitChain chainTo(Node root) {
    Map<Node, Node> next = root.pathsHere();
    String library = Stacks.waitingModule(root.frames());
    Node first =
        next.keySet().stream()
            .filter(waiter -> weightOf(waiter, library) > 0)
            .max(Comparator.comparingInt(waiter -> weightOf(waiter, library)))
            .orElse(root);
    List<Node> chain = new ArrayList<>();
    for (Node at = first; at != null; at = next.get(at)) {
      chain.add(at);
    }
    return new WaitChain(chain, false);
  }

  private static int weightOf(Node waiter, String rootsLibrary) {
    int weight = waiter.isStartingOrExiting() ? 1 : 0;
    if (waiter.awaited() == Resource.THREAD) {
      return weight;
    }
    boolean isInLibrary =
        waiter.frames().stream().anyMatch(frame -> frame.module().equals(rootsLibrary));
    return weight + 2 + (isInLibrary ? 4 : 0);
  }
}
