package org.initwatch.analysis.stalls;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.initwatch.event.Clue;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Link;

/** A chain of threads, each of which waits or seems to wait for the next, and where it ends. */
public record Trail(List<Waiter> threads, List<Link> links, Cause cause) {
  private static final int LENGTH_LIMIT = 32;

  static Trail from(Waiter first, Map<Integer, Standing> processes) {
    List<Waiter> threads = new ArrayList<>(List.of(first));
    List<Link> links = new ArrayList<>();
    for (Waiter last = first; threads.size() < LENGTH_LIMIT && last.collective().isEmpty(); ) {
      Providers.Provider next = new Providers(processes, threads).find().orElse(null);
      if (next == null) {
        break;
      }
      links.add(next.link());
      last = next.thread();
      if (threads.contains(last)) {
        return new Trail(threads, links, Cause.of(Cause.Kind.CYCLE, "", threads.indexOf(last)));
      }
      threads.add(last);
    }
    return new Trail(threads, links, Causes.of(threads));
  }

  public Waiter last() {
    return threads.get(threads.size() - 1);
  }

  /** Whether it is a cycle of things that are held, and not of threads that may only be idle. */
  boolean isFirmCycle() {
    return cause.kind() == Cause.Kind.CYCLE
        && threads.subList((int) cause.number(), threads.size()).stream()
            .anyMatch(Waiter::mayBeInFirmCycle);
  }

  /** Whether it explains the stall, and no other thread or process need be asked. */
  public boolean isConclusive() {
    return cause.kind() == Cause.Kind.CYCLE ? isFirmCycle() : cause.kind().isFault();
  }

  /** Cut after a thread, and ended with a child of its process that has died. */
  Trail endingIn(int parent, Waiter dead, Cause death) {
    return new Trail(
        Stream.concat(threads.subList(0, parent + 1).stream(), Stream.of(dead)).toList(),
        Stream.concat(
                links.subList(0, parent).stream(), Stream.of(new Link(Link.Reason.HAS_DIED, false)))
            .toList(),
        death);
  }

  /** Whether it is to be told though nobody asked. A server that idles in any way is not. */
  public boolean isAlarming() {
    boolean serves =
        threads.stream()
            .flatMap(thread -> thread.process().threads().stream())
            .anyMatch(thread -> thread.awaited() == Resource.Kind.REQUEST);
    // A pager may read the rest of the output an hour later.
    boolean isPaged =
        cause.kind() == Cause.Kind.OTHER_PROCESS && last().awaited() == Resource.Kind.ROOM;
    if (isFirmCycle() || cause.kind() == Cause.Kind.IDLES || isPaged) {
      return isFirmCycle();
    }
    // A whole program may run inside an import, or in threads that outlive its main function.
    return threads.stream().anyMatch(Waiter::isStartingOrExiting)
        || (!serves && threads.stream().anyMatch(Waiter::isImporting))
        || (!serves
            && cause.kind() == Cause.Kind.KEPT_ALIVE
            && last().process().threads().stream()
                .filter(thread -> thread.has(Clue.Kind.KEEPS_ALIVE))
                .allMatch(
                    thread ->
                        thread.waiting().state() == Wait.State.BLOCKED
                            || thread.waiting().state() == Wait.State.HOUSEKEEPING));
  }
}
