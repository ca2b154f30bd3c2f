package org.initwatch.analysis.order;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.model.LockOrder.Lock;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;

/** Strips a lock-order graph, in linear time, to what could be in a cycle. Healthy ones vanish. */
final class CyclicLocks {
  private static final class Node {
    final List<Node> next = new ArrayList<>(2);
    final List<Node> previous = new ArrayList<>(2);
    int incoming;
    int outgoing;
    boolean removed;
  }

  private CyclicLocks() {}

  /** A request for a lock that the thread has already is a re-entry, and orders nothing. */
  static boolean ordersLocks(Request request) {
    for (Use held : request.held()) {
      if (held.lock().equals(request.wanted().lock())) {
        return false;
      }
    }
    return true;
  }

  static Set<Lock> of(List<Request> requests) {
    Map<Lock, Node> nodes = new HashMap<>();
    for (Request request : requests) {
      if (ordersLocks(request)) {
        Node to = nodes.computeIfAbsent(request.wanted().lock(), unused -> new Node());
        for (Use held : request.held()) {
          Node from = nodes.computeIfAbsent(held.lock(), unused -> new Node());
          from.next.add(to);
          from.outgoing++;
          to.previous.add(from);
          to.incoming++;
        }
      }
    }
    // A lock that nothing leads to, or that leads to nothing, is in no cycle.
    Deque<Node> unchecked = new ArrayDeque<>(nodes.values());
    while (!unchecked.isEmpty()) {
      Node node = unchecked.pop();
      if (!node.removed && (node.incoming == 0 || node.outgoing == 0)) {
        node.removed = true;
        for (Node next : node.next) {
          next.incoming--;
          unchecked.push(next);
        }
        for (Node previous : node.previous) {
          previous.outgoing--;
          unchecked.push(previous);
        }
      }
    }
    Set<Lock> left = new HashSet<>();
    nodes.forEach(
        (lock, node) -> {
          if (!node.removed) {
            left.add(lock);
          }
        });
    return left;
  }
}
