package org.initwatch.analysis.stalls;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Clue;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.finding.Cause;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** The processes of a run that stood still together, and the trails that explain them. */
public final class Standstill {
  private final Run run;
  private final Map<Integer, Standing> processes = new LinkedHashMap<>();

  /** A trail, and the processes that have none of their own. */
  public record Account(Trail trail, List<Standing> processes) {}

  /** {@code view} gives a process's snapshot, if it has one. */
  public Standstill(
      Run run, List<ProcessImage> images, Function<ProcessImage, Event.@Nullable Snapshot> view) {
    this.run = run;
    images.forEach(image -> processes.put(image.pid(), new Standing(image, view.apply(image))));
    for (Standing process : processes.values()) {
      for (Clue clue : process.background().cluesOf(0, Clue.Kind.CHILD)) {
        Standing child = processes.get(clue.subject());
        // Each rank has an account of its own.
        if (child != null
            && child.parent == null
            && !isAbove(child, process)
            && run.rankOf(child.image()) == run.rankOf(process.image())) {
          child.parent = process;
          process.children.add(child);
        }
      }
    }
  }

  private static boolean isAbove(Standing one, Standing other) {
    return Stream.iterate(other, Objects::nonNull, each -> each.parent).anyMatch(one::equals);
  }

  /** One for each tree of processes, and one for each fault in it that the first does not reach. */
  public List<Account> accounts() {
    List<Account> accounts = new ArrayList<>();
    for (Standing root : processes.values()) {
      if (root.parent == null) {
        accounts.addAll(accountsOf(root));
      }
    }
    return accounts;
  }

  private List<Account> accountsOf(Standing root) {
    List<Standing> family = new ArrayList<>(List.of(root));
    for (int i = 0; i < family.size(); i++) {
      family.addAll(family.get(i).children);
    }
    Trail main = trailOf(root);
    Set<Standing> told =
        main.threads().stream().map(Waiter::process).collect(Collectors.toCollection(HashSet::new));
    List<Account> accounts = new ArrayList<>();
    List<Standing> rest = new ArrayList<>();
    for (Standing process : family) {
      Trail own = told.contains(process) ? null : trailOf(process);
      if (own != null
          && own.isConclusive()
          && own.threads().stream().noneMatch(thread -> told.contains(thread.process()))) {
        accounts.add(new Account(own, List.of(process)));
        told.add(process);
      } else {
        rest.add(process);
      }
    }
    accounts.add(0, new Account(main, rest));
    // It may be a watchdog, and then the main thread's wait is the news.
    root.threads().stream()
        .filter(thread -> thread.crash().isPresent() && !main.threads().contains(thread))
        .forEach(thread -> accounts.add(new Account(Trail.from(thread, processes), List.of())));
    return accounts;
  }

  // Where the main thread's wait leads nowhere, another thread's may say more.
  private Trail trailOf(Standing process) {
    Trail main = withDeath(Trail.from(process.head(), processes));
    if (main.isConclusive()
        || main.threads().stream().anyMatch(Waiter::isStartingOrExiting)
        || main.cause().kind() == Cause.Kind.WAITS_FOR_RANKS) {
      return main;
    }
    return process.threads().stream()
        .filter(thread -> !main.threads().contains(thread) && !thread.isNapping())
        .filter(thread -> thread.isStartingOrExiting() || thread.mayBeInFirmCycle())
        .map(thread -> Trail.from(thread, processes))
        .filter(trail -> trail.isFirmCycle() || trail.threads().get(0).isStartingOrExiting())
        .max(
            Comparator.comparing(Trail::isFirmCycle)
                .thenComparing(
                    trail ->
                        process.image().openSpans(trail.threads().get(0).sample().tid()).size()))
        .orElse(main);
  }

  /** A dead child explains a wait for a result, unless something that is alive explains it. */
  private Trail withDeath(Trail trail) {
    for (int i =
            trail.isConclusive() && trail.cause().kind() != Cause.Kind.OWN_PIPE
                ? -1
                : trail.threads().size() - 1;
        i >= 0;
        i--) {
      Waiter thread = trail.threads().get(i);
      List<Event.ChildKilled> deaths = thread.process().deaths();
      if (!deaths.isEmpty()
          && !thread.isRunning()
          && thread.awaited() != Resource.Kind.CHILD
          && thread.awaited() != Resource.Kind.REQUEST
          && trail.threads().subList(0, i).stream()
              .noneMatch(
                  earlier ->
                      earlier.process() == thread.process()
                          && earlier.waiting().owners().isEmpty())) {
        Event.ChildKilled death = deaths.get(deaths.size() - 1);
        Event.Timeout timeout = run.timeout();
        boolean lackedMemory =
            death.signal() == Signals.KILL && timeout != null && timeout.memoryKills() > 0;
        return trail.endingIn(
            i,
            lastMomentOf(death),
            Cause.of(
                lackedMemory ? Cause.Kind.OUT_OF_MEMORY : Cause.Kind.DEAD_CHILD,
                "",
                death.signal()));
      }
    }
    return trail;
  }

  private Waiter lastMomentOf(Event.ChildKilled death) {
    ProcessImage dead =
        Objects.requireNonNullElse(
            run.image(death.child()), ProcessImage.unrecorded(death.child(), 0));
    Entry fatal = dead.fatalSignal();
    int tid = fatal == null ? death.child() : fatal.tid();
    ThreadSample thread =
        Standing.unseen(tid, dead.threadName(tid), dead.crashStack())
            .withSource(Runtimes.sourceStack(dead.crashStack(), dead.crashedCalls()));
    return new Standing(dead, thread).head();
  }
}
