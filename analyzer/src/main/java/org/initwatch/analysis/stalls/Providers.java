package org.initwatch.analysis.stalls;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Clue;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.initwatch.finding.Link;
import org.initwatch.runtime.Stacks;

/** Chooses the thread that is likeliest to end a wait. */
final class Providers {
  private static final int OWNER_LIMIT = 64;

  // What makes a thread a suspect.
  private static final int IS_HELD_UP = 8;
  private static final int IS_IN_TROUBLE = 4;
  private static final int IS_AT_WORK = 2;
  private static final int IS_ODD = 1;

  private final Map<Integer, Standing> processes;
  private final List<Waiter> chain;
  private final Waiter waiter;
  private final Standing home;

  record Provider(Waiter thread, Link link) {}

  /** For the last thread of a chain. */
  Providers(Map<Integer, Standing> processes, List<Waiter> chain) {
    this.processes = processes;
    this.chain = chain;
    waiter = chain.get(chain.size() - 1);
    home = waiter.process();
  }

  Optional<Provider> find() {
    if (!waiter.waiting().owners().isEmpty()) {
      return best(ownersOf(waiter), Link.Reason.OWNS, true);
    }
    if (waiter.waiting().isForGpu()) {
      return best(
          home.threads().stream().filter(thread -> thread.has(Clue.Kind.IN_CALLBACK)),
          Link.Reason.RUNS_CALLBACK,
          false);
    }
    return best(named(Clue.Kind.RUNNER), Link.Reason.RUNS_TASK, true)
        .or(this::holder)
        .or(this::otherEnd)
        .or(
            () ->
                best(
                    named(Clue.Kind.PROVIDER)
                        .filter(other -> other == waiter || !waitsAlike(other)),
                    Link.Reason.CAN_REACH,
                    false))
        .or(this::neighbour)
        .or(this::child);
  }

  private static Stream<Waiter> ownersOf(Waiter thread) {
    return thread.waiting().owners().stream().flatMap(tid -> thread.process().thread(tid).stream());
  }

  private Stream<Waiter> named(Clue.Kind kind) {
    return waiter.clues(kind).stream().flatMap(clue -> home.thread(clue.subject()).stream());
  }

  private Optional<Provider> holder() {
    long address = waiter.waiting().address();
    return best(
        home.threads().stream()
            .filter(
                other ->
                    address != 0
                        && waiter.awaitsAThread()
                        && other.sample().holds().stream()
                            .anyMatch(hold -> hold.address() == address)),
        Link.Reason.OWNS,
        false);
  }

  private Optional<Provider> otherEnd() {
    List<Standing> ends =
        waiter.clues(Clue.Kind.OTHER_END).stream()
            .map(clue -> processes.get(clue.subject()))
            .filter(Objects::nonNull)
            .toList();
    List<Standing> others = ends.stream().filter(end -> end != home).toList();
    Link.Reason reason =
        switch (waiter.awaited()) {
          case CHILD -> Link.Reason.IS_CHILD;
          case FILE_LOCK -> Link.Reason.HAS_FILE_LOCK;
          case SHARED -> Link.Reason.SHARES;
          default -> Link.Reason.HAS_OTHER_END;
        };
    boolean isAlone = waiter.clues(Clue.Kind.OTHER_END).size() == 1;
    if (others.isEmpty() && !ends.isEmpty() && isAlone && waiter.awaited() != Resource.Kind.INPUT) {
      return best(Stream.of(home.head()), reason, false);
    }
    return best(
        others.stream().map(Standing::head), reason, reason == Link.Reason.IS_CHILD && isAlone);
  }

  private boolean waitsAlike(Waiter other) {
    return other.waiting().resource() == waiter.waiting().resource()
        && other.waiting().address() == waiter.waiting().address();
  }

  // A library's thread that is not idle is the one to finish what its caller waits for.
  private Optional<Provider> neighbour() {
    if (!waiter.awaitsAThread() && waiter.waiting().resource() != Resource.FUTEX) {
      return Optional.empty();
    }
    String library = Stacks.waitingModule(waiter.sample().shownFrames());
    List<Waiter> others =
        home.threads().stream().filter(other -> other != waiter && !waitsAlike(other)).toList();
    return best(
            others.stream()
                .filter(other -> suspicionOf(other) >= IS_AT_WORK)
                .filter(
                    other ->
                        !library.isEmpty()
                            && other.sample().shownFrames().stream()
                                .anyMatch(frame -> frame.module().equals(library))),
            Link.Reason.IS_IN_LIBRARY,
            false)
        .or(
            () ->
                best(
                    others.stream().filter(other -> waiter.awaitsAThread() && isHeldUp(other)),
                    Link.Reason.IS_HELD_UP,
                    false));
  }

  private Optional<Provider> child() {
    boolean waitsInProcess =
        waiter.awaitsAThread()
            || waiter.isNapping()
            || waiter.waiting().state() == Wait.State.PAUSED;
    boolean livesForChildren =
        home.threads().size() == 1
            || home.threads().stream().anyMatch(other -> other.awaited() == Resource.Kind.CHILD);
    return best(
        home.children.stream()
            .map(Standing::head)
            .filter(
                head ->
                    waitsInProcess
                        && !waiter.has(Clue.Kind.POLLS)
                        && !waiter.has(Clue.Kind.RETRIES))
            .filter(
                head ->
                    livesForChildren || suspicionOf(head) >= IS_AT_WORK || !isWaitingForWork(head)),
        Link.Reason.IS_CHILD,
        false);
  }

  private static boolean isWaitingForWork(Waiter worker) {
    return worker.awaited() == Resource.Kind.INPUT || worker.awaited() == Resource.Kind.SHARED;
  }

  private Optional<Provider> best(Stream<Waiter> candidates, Link.Reason reason, boolean isSeen) {
    List<Waiter> all = candidates.toList();
    Map<String, Long> alike =
        all.size() < 3
            ? Map.of()
            : all.stream()
                .collect(Collectors.groupingBy(Waiter::whereabouts, Collectors.counting()));
    return all.stream()
        .max(
            Comparator.comparingInt(
                each ->
                    suspicionOf(each)
                        + (alike.getOrDefault(each.whereabouts(), 0L) == 1
                                && !isWaitingForWork(each)
                            ? IS_ODD
                            : 0)))
        .map(thread -> new Provider(thread, new Link(reason, isSeen)));
  }

  private int suspicionOf(Waiter thread) {
    boolean isInTrouble =
        thread.isStartingOrExiting()
            || (thread.isSpinning() && !thread.waiting().isForGpu())
            || thread.has(Clue.Kind.POLLS)
            || thread.has(Clue.Kind.RETRIES)
            || thread.has(Clue.Kind.HANDLER)
            || thread.waiting().state() == Wait.State.STOPPED
            || !thread.waiting().owners().isEmpty()
            || Set.of(
                    Resource.Kind.LOCK,
                    Resource.Kind.ROOM,
                    Resource.Kind.FILE_LOCK,
                    Resource.Kind.TEAM_BARRIER)
                .contains(thread.awaited());
    boolean isAtWork =
        thread.isRunning()
            || thread.waiting().isForGpu()
            || thread.awaited() == Resource.Kind.ANSWER
            || thread.awaited() == Resource.Kind.CHILD;
    return (isHeldUp(thread) ? IS_HELD_UP : 0)
        + (isInTrouble ? IS_IN_TROUBLE : isAtWork ? IS_AT_WORK : 0);
  }

  /** Whether it is known to wait for a thread of the chain, other than for that one's end. */
  private boolean isHeldUp(Waiter thread) {
    Waiter at = thread;
    for (int i = 0; i < OWNER_LIMIT && !chain.contains(at); i++) {
      Optional<Waiter> owner = ownersOf(at).findFirst();
      if (owner.isEmpty()) {
        return false;
      }
      if (chain.contains(owner.get())) {
        return at.awaited() != Resource.Kind.THREAD;
      }
      at = owner.get();
    }
    return false;
  }
}
