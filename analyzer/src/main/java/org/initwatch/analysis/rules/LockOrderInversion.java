package org.initwatch.analysis.rules;

import java.util.List;
import java.util.stream.Stream;
import org.initwatch.analysis.order.CycleSearch;
import org.initwatch.analysis.order.CycleSearch.Edge;
import org.initwatch.event.Resource;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Side;
import org.initwatch.model.LockOrder;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.ThreadHistory;
import org.initwatch.runtime.Runtimes;

/** Threads took the same locks in opposite orders, and nothing keeps them apart. */
public final class LockOrderInversion implements Rule {
  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    LockOrder order = process.lockOrder();
    if (order.requests().isEmpty()) {
      return List.of();
    }
    CycleSearch search =
        new CycleSearch(
            order.requests(),
            cycle -> !mayBeReuse(inquiry, process, cycle) && !hasHandOver(order, cycle));
    if (search.gaveUp()) {
      inquiry.noteLimit(
          "the lock orders of " + process.program() + " were too tangled to search to the end");
    }
    return search.cycles().stream()
        .filter(cycle -> !takeTurns(inquiry, cycle))
        .map(cycle -> finding(inquiry, process, cycle))
        .toList();
  }

  // A std::mutex has no init or destroy call, so freed objects that are allocated again in the
  // other order look like an inversion, always within one piece of code.
  private static boolean mayBeReuse(Inquiry inquiry, ProcessImage process, List<Edge> cycle) {
    long places =
        cycle.stream()
            .map(edge -> List.of(edge.held().site(), edge.request().wanted().site()))
            .distinct()
            .count();
    return places == 1
        && cycle.stream()
            .map(edge -> edge.held().lock())
            .anyMatch(
                lock ->
                    lock.type().kind() == Resource.Kind.LOCK
                        && lock.generation() == 0
                        && lock.place().library() == null)
        && !differsBehindWrapper(inquiry, process, cycle);
  }

  /** Where one function takes all locks, only its callers tell the pieces of code apart. */
  private static boolean differsBehindWrapper(
      Inquiry inquiry, ProcessImage process, List<Edge> cycle) {
    Edge first = cycle.get(0);
    return first.held().site().equals(first.request().wanted().site())
        && cycle.stream()
                .map(
                    edge -> inquiry.callers(process, process.lockOrder().callersOf(edge.request())))
                .flatMap(stack -> Callsites.own(stack).stream())
                .map(frame -> List.of(frame.module(), frame.offset()))
                .distinct()
                .count()
            > 1;
  }

  /** Whether one of two threads works only while the other, which started it, waits for it. */
  private static boolean takeTurns(Inquiry inquiry, List<Edge> cycle) {
    List<Edge> ofWorker =
        cycle.stream()
            .filter(
                edge ->
                    Stream.of(edge.held(), edge.request().wanted())
                        .anyMatch(
                            use ->
                                Runtimes.runsWhileStarterWaits(
                                    inquiry.symbol(use.site().call()).name())))
            .toList();
    ThreadHistory.Moment start =
        ofWorker.size() == 1 ? ofWorker.get(0).request().moment().thread().createdAt() : null;
    return start != null
        && cycle.size() == 2
        && cycle.stream().anyMatch(edge -> edge.request().moment().thread() == start.thread());
  }

  private static boolean hasHandOver(LockOrder order, List<Edge> cycle) {
    return cycle.stream()
        .anyMatch(
            edge ->
                Stream.of(edge.held(), edge.request().wanted())
                    .anyMatch(
                        use ->
                            order.wasHandedOver(
                                use.lock().place().address(), edge.request().time())));
  }

  private static Finding finding(Inquiry inquiry, ProcessImage process, List<Edge> cycle) {
    List<Side> sides =
        cycle.stream()
            .map(edge -> Schedule.sideOf(inquiry, process, edge.held(), edge.request()))
            .toList();
    return new Schedule(inquiry, sides)
        .finding(RuleId.LOCK_ORDER, Origins.ofLatest(inquiry.run(), sides), List.of());
  }
}
