package org.initwatch.analysis.waits;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Releaser;
import org.initwatch.event.Wait;

/** Who waits for whom among the threads of a run's processes, and who can never go on. */
public final class WaitGraph {
  private final List<ProcessState> processes;

  /**
   * A state belongs to one graph. Of two with one pid, the later is the one that others wait for.
   */
  public WaitGraph(List<ProcessState> processes) {
    this.processes = processes;
    link();
    // Everyone who waits is taken to be stuck, until someone is found who could end the wait.
    for (boolean released = true; released; ) {
      released = false;
      for (ProcessState process : processes) {
        released |= releaseIn(process);
      }
    }
  }

  public List<ProcessState> processes() {
    return processes;
  }

  private void link() {
    Map<Integer, ProcessState> byPid = new HashMap<>();
    processes.forEach(process -> byPid.put(process.image().pid(), process));
    for (ProcessState process : processes) {
      for (Node node : process.threads()) {
        Wait wait = node.waiting();
        node.isStuck = wait.releaser() != Releaser.OUTSIDE;
        ProcessState home = wait.ownersPid() == 0 ? process : byPid.get(wait.ownersPid());
        for (int tid : wait.owners()) {
          Node owner = home == null ? null : home.threads.get(tid);
          if (owner != null && node.isStuck) {
            node.owners.add(owner);
            owner.waiters.add(node);
          }
        }
      }
    }
  }

  private static boolean releaseIn(ProcessState process) {
    List<Node> alive = process.threads().stream().filter(Node::canAct).toList();
    boolean released = false;
    for (Node node : process.threads()) {
      if (node.isStuck && Releasers.canRelease(node, alive)) {
        release(node);
        released = true;
      }
    }
    return released;
  }

  private static void release(Node first) {
    Deque<Node> released = new ArrayDeque<>(List.of(first));
    while (!released.isEmpty()) {
      Node node = released.remove();
      if (node.isStuck) {
        node.isStuck = false;
        node.waiters.stream()
            .filter(waiter -> waiter.owners.stream().noneMatch(Node::isStuck))
            .forEach(released::add);
      }
    }
  }

  /** Closed cycles that share no thread; in each, a thread waits for the next. */
  public List<List<Node>> cycles() {
    List<List<Node>> cycles = new ArrayList<>();
    Set<Node> used = new HashSet<>();
    for (ProcessState process : processes) {
      for (Node start : process.threads()) {
        if (start.isStuck && !start.waiters.isEmpty() && !used.contains(start)) {
          List<Node> cycle = shortestCycle(start, used);
          if (used.addAll(cycle)) {
            cycles.add(cycle);
          }
        }
      }
    }
    return cycles;
  }

  private static List<Node> shortestCycle(Node start, Set<Node> used) {
    Map<Node, Node> reachedFrom = new HashMap<>();
    Deque<Node> queue = new ArrayDeque<>(List.of(start));
    while (!queue.isEmpty()) {
      Node node = queue.remove();
      for (Node owner : node.owners) {
        if (owner == start) {
          List<Node> cycle = new ArrayList<>();
          for (Node at = node; at != null; at = reachedFrom.get(at)) {
            cycle.add(0, at);
          }
          return cycle;
        }
        if (owner.isStuck
            && !used.contains(owner)
            && reachedFrom.putIfAbsent(owner, node) == null) {
          queue.add(owner);
        }
      }
    }
    return List.of();
  }
}
