package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.initwatch.analysis.order.CycleSearch;
import org.initwatch.analysis.order.CycleSearch.Edge;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.model.LockOrder;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;
import org.initwatch.runtime.LibraryRole;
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
            order.requests(), cycle -> !mayBeReuse(cycle) && !hasHandOver(order, cycle));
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
  private static boolean mayBeReuse(List<Edge> cycle) {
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
                        && lock.place().library() == null);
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
    Schedule schedule = new Schedule(inquiry, process);
    List<String> details = new ArrayList<>();
    for (Edge edge : cycle) {
      Use wanted = edge.request().wanted();
      ThreadHistory thread = edge.request().moment().thread();
      schedule.take(edge.held(), edge.request().span());
      if (isLinking(edge)) {
        schedule.await(thread, edge.held().site(), Act.Verb.WOULD_WAIT_TO_LINK, wanted);
      } else {
        schedule.await(thread, wanted.site(), Act.Verb.WOULD_WAIT, wanted);
      }
      details.add(Fingerprints.order(schedule.identity(edge.held()), schedule.identity(wanted)));
    }
    List<Request> latestFirst =
        cycle.stream()
            .map(Edge::request)
            .sorted(Comparator.comparingLong(Request::time).reversed())
            .toList();
    Span within =
        latestFirst.stream().map(Request::span).filter(Objects::nonNull).findFirst().orElse(null);
    return schedule.finding(
        RuleId.LOCK_ORDER,
        details,
        Blame.heaviest(cycle.size(), index -> blameOf(cycle.get(index))),
        Origins.at(inquiry.run(), process, within, latestFirst.get(0).time()),
        List.of());
  }

  /** Whether a virtual machine made the request, to link the code that holds the lock. */
  private static boolean isLinking(Edge edge) {
    String requester = edge.request().wanted().site().libraryName();
    return Runtimes.roleOfLibrary(requester) == LibraryRole.VIRTUAL_MACHINE
        && edge.held().site().java() != null;
  }

  private static Blame blameOf(Edge edge) {
    return isLinking(edge) ? Blame.NONE : Blame.forHolding(edge.held().mode());
  }
}
