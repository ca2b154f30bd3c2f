package org.initwatch.rules;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Signals;
import org.initwatch.model.Stacks;

/** Works out which threads of a snapshot can never go on. */
final class WaitGraph {
  private final Event.Snapshot snapshot;
  private final Map<Integer, ThreadSample> threads = new LinkedHashMap<>();
  private final Map<Integer, List<ThreadSample>> waitersOf = new HashMap<>();
  private final Set<Integer> stuck = new LinkedHashSet<>();
  private final long wakingSignals;

  WaitGraph(Event.Snapshot snapshot) {
    this.snapshot = snapshot;
    snapshot.threads().forEach(thread -> threads.put(thread.tid(), thread));
    boolean usesCpu =
        snapshot.threads().stream()
            .anyMatch(
                thread ->
                    thread.waiting().state() == Wait.State.SPINNING
                        || thread.waiting().state() == Wait.State.POLLING);
    wakingSignals =
        snapshot.caughtSignals()
            & ~Signals.NO_WAKE_UP
            & ~(snapshot.hasChildren() ? 0 : Signals.CHILD)
            & ~(usesCpu ? 0 : Signals.CPU_TIMERS);
    for (ThreadSample thread : threads.values()) {
      if (thread.waiting().state().canBeStuck()) {
        stuck.add(thread.tid());
        owners(thread)
            .forEach(
                owner ->
                    waitersOf
                        .computeIfAbsent(owner.tid(), unused -> new ArrayList<>())
                        .add(thread));
      }
    }
    // Everyone who waits is taken to be stuck, until someone is found who could end the wait.
    for (int before = -1; before != stuck.size(); ) {
      before = stuck.size();
      List<ThreadSample> alive =
          threads.values().stream()
              .filter(
                  thread -> !isStuck(thread) && thread.waiting().state() != Wait.State.HOUSEKEEPING)
              .toList();
      for (ThreadSample thread : threads.values()) {
        if (isStuck(thread) && canBeReleased(thread, alive)) {
          release(thread);
        }
      }
    }
  }

  private void release(ThreadSample first) {
    Deque<ThreadSample> released = new ArrayDeque<>(List.of(first));
    while (!released.isEmpty()) {
      ThreadSample thread = released.remove();
      if (stuck.remove(thread.tid())) {
        waiters(thread).stream()
            .filter(waiter -> owners(waiter).stream().noneMatch(this::isStuck))
            .forEach(released::add);
      }
    }
  }

  private boolean canBeReleased(ThreadSample thread, List<ThreadSample> alive) {
    Wait wait = thread.waiting();
    if (wait.state() == Wait.State.PAUSED) {
      return (wakingSignals | snapshot.programSignals()) != 0 || !alive.isEmpty();
    }
    if (!owners(thread).isEmpty()) {
      return owners(thread).stream().noneMatch(this::isStuck);
    }
    if (isOrphaned(thread)) {
      return false;
    }
    boolean reenters = reentersThroughLoader(thread);
    if (!snapshot.allThreads() || (wait.state() == Wait.State.POLLING && !reenters)) {
      return true;
    }
    // A GPU or the kernel can write the word that a loop is reading.
    if (wait.resource() == Resource.SPIN_FLAG && snapshot.mapsDevice() && !reenters) {
      return true;
    }
    if (isPrivateToLibrary(thread)) {
      String library = Stacks.waitingModule(thread.frames());
      return alive.stream().anyMatch(other -> mayBeIn(other, library));
    }
    return !alive.isEmpty() || mayBeEndedByHandler(thread);
  }

  /** Whether only a thread that is inside the waiting library now could end this wait. */
  private static boolean isPrivateToLibrary(ThreadSample thread) {
    Resource resource = thread.waiting().resource();
    return resource == Resource.OPENMP_BARRIER
        || resource == Resource.RUNTIME_LOCK
        || (resource == Resource.SPIN_FLAG && reentersThroughLoader(thread));
  }

  private static boolean mayBeIn(ThreadSample thread, String library) {
    return thread.frames().isEmpty()
        || thread.frames().stream().anyMatch(frame -> frame.module().equals(library));
  }

  private boolean mayBeEndedByHandler(ThreadSample thread) {
    Resource resource = thread.waiting().resource();
    return !resource.isInitialisation()
        && !resource.isPthreadLock()
        && ((wakingSignals & ~Signals.TERMINATION) | ownHandlersFor(thread)) != 0;
  }

  private long ownHandlersFor(ThreadSample thread) {
    long own = snapshot.programSignals();
    return switch (thread.waiting().resource()) {
      case CONDITION_WAITERS -> 0;
      // A function that spins inside a call of itself wants its own lock.
      case SPIN_FLAG -> Stacks.reentersFunction(thread.frames()) ? 0 : own;
      // POSIX lets no handler signal one. Some do all the same, but not a crash handler.
      case CONDITION ->
          thread.frames().stream().anyMatch(Frame::java) ? own : own & ~Signals.FAULTS;
      default -> own;
    };
  }

  /** Whether a library opened another, whose constructor called the first again. */
  static boolean reentersThroughLoader(ThreadSample thread) {
    Stacks.Stay outer = Stacks.reentered(thread.frames());
    return outer != null && Stacks.isCalledByLoader(thread.frames().subList(0, outer.innermost()));
  }

  /** Whether its lock's owner stayed behind in the parent of a fork. */
  boolean isOrphaned(ThreadSample thread) {
    return snapshot.forked()
        && snapshot.allThreads()
        && hasLostOwner(thread)
        && thread.waiting().resource() != Resource.THREAD;
  }

  boolean hasLostOwner(ThreadSample thread) {
    return !thread.waiting().owners().isEmpty() && owners(thread).isEmpty();
  }

  /** Whether SIGTERM or the like has a handler, which an idle program may be waiting for. */
  boolean catchesTermination() {
    return (wakingSignals & Signals.TERMINATION) != 0;
  }

  boolean isStuck(ThreadSample thread) {
    return stuck.contains(thread.tid());
  }

  List<ThreadSample> stuckThreads() {
    return threads.values().stream().filter(this::isStuck).toList();
  }

  List<ThreadSample> owners(ThreadSample thread) {
    List<ThreadSample> owners = new ArrayList<>();
    for (int tid : thread.waiting().owners()) {
      ThreadSample owner = threads.get(tid);
      if (owner != null) {
        owners.add(owner);
      }
    }
    return owners;
  }

  /** The threads that wait for something that this one owns. */
  List<ThreadSample> waiters(ThreadSample owner) {
    return waitersOf.getOrDefault(owner.tid(), List.of());
  }

  /** Closed cycles that share no thread; in each, a thread waits for the next. */
  List<List<ThreadSample>> cycles() {
    List<List<ThreadSample>> cycles = new ArrayList<>();
    Set<Integer> used = new HashSet<>();
    for (ThreadSample start : stuckThreads()) {
      List<ThreadSample> cycle =
          used.contains(start.tid()) || waiters(start).isEmpty()
              ? List.of()
              : shortestCycle(start, used);
      if (!cycle.isEmpty()) {
        cycles.add(cycle);
        cycle.forEach(thread -> used.add(thread.tid()));
      }
    }
    return cycles;
  }

  private List<ThreadSample> shortestCycle(ThreadSample start, Set<Integer> used) {
    Map<Integer, ThreadSample> reachedFrom = new HashMap<>();
    Deque<ThreadSample> queue = new ArrayDeque<>(List.of(start));
    while (!queue.isEmpty()) {
      ThreadSample thread = queue.remove();
      for (ThreadSample owner : owners(thread)) {
        if (owner.tid() == start.tid()) {
          List<ThreadSample> cycle = new ArrayList<>();
          for (ThreadSample at = thread; at != null; at = reachedFrom.get(at.tid())) {
            cycle.add(0, at);
          }
          return cycle;
        }
        if (isStuck(owner)
            && !used.contains(owner.tid())
            && reachedFrom.putIfAbsent(owner.tid(), thread) == null) {
          queue.add(owner);
        }
      }
    }
    return List.of();
  }

  /** Every chain of threads that ends by waiting for this one: for each waiter, the path to it. */
  Map<Integer, ThreadSample> pathsTo(ThreadSample root) {
    Map<Integer, ThreadSample> next = new LinkedHashMap<>();
    Deque<ThreadSample> queue = new ArrayDeque<>(List.of(root));
    while (!queue.isEmpty()) {
      ThreadSample owner = queue.remove();
      for (ThreadSample waiter : waiters(owner)) {
        if (waiter.tid() != root.tid() && next.putIfAbsent(waiter.tid(), owner) == null) {
          queue.add(waiter);
        }
      }
    }
    return next;
  }

  ThreadSample thread(int tid) {
    return Objects.requireNonNull(threads.get(tid));
  }
}
