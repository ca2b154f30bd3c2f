package org.initwatch.analysis.order;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.initwatch.model.LockOrder.Lock;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;

/** Finds requests that could all be waiting for each other at once. */
public final class CycleSearch {
  private static final int LENGTH_LIMIT = 8;
  private static final int STEP_LIMIT = 3_000_000;
  private static final int SAMPLE_PER_PAIR = 64;
  private static final int CYCLE_LIMIT = 1000;

  /** A request, seen as leading from one lock that it held to the one that it wanted. */
  public record Edge(Use held, Request request) {}

  private final Map<Lock, Map<Lock, List<Edge>>> edges = new LinkedHashMap<>();
  private final Predicate<List<Edge>> isCredible;
  private final List<List<Edge>> cycles = new ArrayList<>();
  private final Set<List<Lock>> reported = new HashSet<>();
  private boolean takesSamples = true;
  private boolean leftAnyOut;
  private int steps;

  /** A cycle that is not credible does not hide another through the same locks. */
  public CycleSearch(List<Request> requests, Predicate<List<Edge>> isCredible) {
    this.isCredible = isCredible;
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
    // A sample first, so that one busy pair of locks cannot use up the steps of all the others.
    search();
    if (leftAnyOut) {
      takesSamples = false;
      search();
    }
  }

  /** One cycle for each sequence of locks; an edge wants what the next holds. */
  public List<List<Edge>> cycles() {
    return cycles;
  }

  public boolean gaveUp() {
    return steps >= STEP_LIMIT || cycles.size() >= CYCLE_LIMIT;
  }

  private void add(Edge edge) {
    edges
        .computeIfAbsent(edge.held.lock(), unused -> new LinkedHashMap<>(2))
        .computeIfAbsent(edge.request.wanted().lock(), unused -> new ArrayList<>(1))
        .add(edge);
  }

  private void search() {
    for (int length = 2; length <= LENGTH_LIMIT; length++) {
      Set<Lock> done = new HashSet<>();
      for (Lock start : edges.keySet()) {
        extend(start, start, new ArrayList<>(), length, done);
        done.add(start);
      }
    }
  }

  // The oldest and the newest of the requests along one pair.
  private List<Edge> candidates(List<Edge> pair) {
    if (!takesSamples || pair.size() <= SAMPLE_PER_PAIR) {
      return pair;
    }
    leftAnyOut = true;
    List<Edge> sample = new ArrayList<>(pair.subList(0, SAMPLE_PER_PAIR / 2));
    sample.addAll(pair.subList(pair.size() - SAMPLE_PER_PAIR / 2, pair.size()));
    return sample;
  }

  private void extend(Lock start, Lock from, List<Edge> path, int length, Set<Lock> done) {
    Map<Lock, List<Edge>> targets = edges.getOrDefault(from, Map.of());
    if (path.size() == length - 1) {
      close(path, from, targets.getOrDefault(start, List.of()));
      return;
    }
    for (Map.Entry<Lock, List<Edge>> pair : targets.entrySet()) {
      Lock to = pair.getKey();
      if (to.equals(start) || done.contains(to) || locksOf(path).contains(to)) {
        continue;
      }
      for (Edge edge : candidates(pair.getValue())) {
        steps++;
        if (gaveUp()) {
          return;
        }
        if (canJoin(path, edge)) {
          path.add(edge);
          extend(start, to, path, length, done);
          path.remove(path.size() - 1);
        }
      }
    }
  }

  private void close(List<Edge> path, Lock from, List<Edge> lastEdges) {
    if (lastEdges.isEmpty()) {
      return;
    }
    List<Lock> locks = Stream.concat(locksOf(path).stream(), Stream.of(from)).toList();
    for (Edge edge : reported.contains(locks) ? List.<Edge>of() : candidates(lastEdges)) {
      steps++;
      if (gaveUp()) {
        return;
      }
      if (canJoin(path, edge) && conflicts(edge, path.get(0))) {
        List<Edge> cycle = Stream.concat(path.stream(), Stream.of(edge)).toList();
        if (isCredible.test(cycle)) {
          reported.add(locks);
          cycles.add(cycle);
          return;
        }
      }
    }
  }

  private static List<Lock> locksOf(List<Edge> path) {
    return path.stream().map(edge -> edge.held.lock()).toList();
  }

  private static boolean canJoin(List<Edge> path, Edge edge) {
    for (Edge earlier : path) {
      if (!HappensBefore.canOverlap(earlier.request, edge.request)) {
        return false;
      }
    }
    return path.isEmpty() || conflicts(path.get(path.size() - 1), edge);
  }

  private static boolean conflicts(Edge waiter, Edge owner) {
    return waiter.request.wanted().excludes(owner.held);
  }
}
