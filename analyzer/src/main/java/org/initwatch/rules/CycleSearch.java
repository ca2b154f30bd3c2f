package org.initwatch.rules;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Resource;
import org.initwatch.model.LockOrder.Lock;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;

/** Finds requests that could all be waiting for each other at once. */
final class CycleSearch {
  static final int LENGTH_LIMIT = 8;
  private static final int STEP_LIMIT = 3_000_000;
  private static final int EDGES_PER_PAIR = 64;
  private static final int CYCLE_LIMIT = 1000;

  /** A request, seen as leading from one lock that it held to the one that it wanted. */
  record Edge(Use held, Request request) {}

  private final Map<Lock, Map<Lock, List<Edge>>> edges = new LinkedHashMap<>();
  private final List<List<Edge>> cycles = new ArrayList<>();
  private final Set<List<Lock>> reported = new HashSet<>();
  private int steps;

  CycleSearch(List<Request> requests) {
    Set<Lock> cyclic = CyclicLocks.of(requests);
    for (Request request : cyclic.isEmpty() ? List.<Request>of() : requests) {
      if (cyclic.contains(request.wanted().lock()) && CyclicLocks.ordersLocks(request)) {
        for (Use held : request.held()) {
          if (cyclic.contains(held.lock())) {
            add(new Edge(held, request));
          }
        }
      }
    }
    for (int length = 2; length <= LENGTH_LIMIT; length++) {
      Set<Lock> done = new HashSet<>();
      for (Lock start : edges.keySet()) {
        extend(start, start, new ArrayList<>(), length, done);
        done.add(start);
      }
    }
  }

  /** One cycle for each sequence of locks, shortest first; an edge wants what the next holds. */
  List<List<Edge>> cycles() {
    return cycles;
  }

  boolean gaveUp() {
    return steps >= STEP_LIMIT || cycles.size() >= CYCLE_LIMIT;
  }

  // Of many requests along one pair, the oldest half and the newest stay.
  private void add(Edge edge) {
    List<Edge> pair =
        edges
            .computeIfAbsent(edge.held.lock(), unused -> new LinkedHashMap<>(2))
            .computeIfAbsent(edge.request.wanted().lock(), unused -> new ArrayList<>(1));
    if (pair.size() == EDGES_PER_PAIR) {
      pair.remove(EDGES_PER_PAIR / 2);
    }
    pair.add(edge);
  }

  private void extend(Lock start, Lock from, List<Edge> path, int length, Set<Lock> done) {
    boolean closing = path.size() == length - 1;
    Map<Lock, List<Edge>> targets = edges.getOrDefault(from, Map.of());
    for (Lock to : closing ? List.of(start) : targets.keySet()) {
      if (!closing
          && (to.equals(start)
              || done.contains(to)
              || path.stream().anyMatch(edge -> edge.held.lock().equals(to)))) {
        continue;
      }
      for (Edge edge : targets.getOrDefault(to, List.of())) {
        steps++;
        if (gaveUp()) {
          return;
        }
        if (canJoin(path, edge)) {
          path.add(edge);
          if (!closing) {
            extend(start, to, path, length, done);
          } else if (conflicts(edge, path.get(0))
              && reported.add(path.stream().map(each -> each.held.lock()).toList())) {
            cycles.add(List.copyOf(path));
          }
          path.remove(path.size() - 1);
        }
      }
    }
  }

  private static boolean canJoin(List<Edge> path, Edge edge) {
    for (Edge earlier : path) {
      if (!canOverlap(earlier.request, edge.request)) {
        return false;
      }
    }
    return path.isEmpty() || conflicts(path.get(path.size() - 1), edge);
  }

  private static boolean conflicts(Edge waiter, Edge owner) {
    return excludes(waiter.request.wanted(), owner.held);
  }

  private static boolean excludes(Use one, Use other) {
    return one.lock().equals(other.lock())
        && !(one.mode() == Resource.READ_LOCK && other.mode() == Resource.READ_LOCK);
  }

  private static boolean canOverlap(Request one, Request other) {
    return !one.moment().precedes(other.moment())
        && !other.moment().precedes(one.moment())
        && one.held().stream()
            .noneMatch(gate -> other.held().stream().anyMatch(use -> excludes(gate, use)));
  }
}
