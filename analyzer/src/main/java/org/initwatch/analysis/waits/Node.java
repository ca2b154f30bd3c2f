package org.initwatch.analysis.waits;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/** A thread of a process, in a {@link WaitGraph}. */
public final class Node {
  private final ProcessState process;
  private final ThreadSample thread;
  final List<Node> owners = new ArrayList<>(1);
  final List<Node> waiters = new ArrayList<>(0);
  boolean isStuck;

  Node(ProcessState process, ThreadSample thread) {
    this.process = process;
    this.thread = thread;
  }

  public ProcessState process() {
    return process;
  }

  public ThreadSample thread() {
    return thread;
  }

  public Wait waiting() {
    return thread.waiting();
  }

  public Resource awaited() {
    return thread.waiting().resource();
  }

  public List<Frame> frames() {
    return thread.frames();
  }

  /** Whether it can never go on, be that a fault or not. */
  public boolean isStuck() {
    return isStuck;
  }

  /** Whether it might yet do something for another thread. */
  public boolean canAct() {
    return !isStuck && waiting().state() != Wait.State.HOUSEKEEPING;
  }

  /** Whether its wait names owners, none of which exists. */
  public boolean hasLostOwner() {
    return !waiting().owners().isEmpty() && owners.isEmpty();
  }

  /** Whether its lock's owner stayed behind in the parent of a fork. */
  public boolean isOrphaned() {
    return process.snapshot().forked()
        && process.snapshot().allThreads()
        && hasLostOwner()
        && awaited() != Resource.THREAD;
  }

  public boolean isStartingOrExiting() {
    return Stacks.isStartingOrExiting(process.image(), thread);
  }

  /** Whether other code has called back into the library that it waits in. */
  public boolean reentersLibrary() {
    return Stacks.reentered(frames()) != null;
  }

  /** Whether it waits for a lock that it is known to hold. */
  public boolean holdsWhatItWaitsFor() {
    return thread.holds().stream().anyMatch(hold -> hold.address() == waiting().address());
  }

  /**
   * Whether it waits for a start-up that it is itself in the middle of. A plug-in that only
   * registers with its host may be caught at a spin lock, but not in the function that loads it.
   */
  boolean reentersStartUp() {
    boolean repeats = Stacks.repeatsFunction(frames());
    return awaited().isInitialisation()
        ? repeats || Stacks.repeatsCall(frames()) || reentersLibrary()
        : Stacks.reentersThroughLoader(frames())
            && (waiting().state() == Wait.State.BLOCKED
                || (waiting().state() == Wait.State.SPINNING && repeats));
  }

  /** Whether it is a library's own thread that has called out, and been called back into a wait. */
  public boolean isHandlerThread() {
    List<Stacks.Segment> segments = Stacks.segments(frames());
    return awaited().language() == Language.NATIVE
        && segments.size() > 2
        && !Runtimes.isInterpreter(segments.get(0).module())
        && segments.get(0).entry().isNative()
        && thread.tid() != process.snapshot().threads().get(0).tid()
        && segments.get(segments.size() - 1).module().equals(segments.get(0).module())
        && !process.isProgram(segments.get(0).module());
  }

  /** Every thread that waits for this one, however indirectly, with the next on its way here. */
  public Map<Node, Node> pathsHere() {
    Map<Node, Node> next = new LinkedHashMap<>();
    Deque<Node> queue = new ArrayDeque<>(List.of(this));
    while (!queue.isEmpty()) {
      Node owner = queue.remove();
      for (Node waiter : owner.waiters) {
        if (waiter != this && next.putIfAbsent(waiter, owner) == null) {
          queue.add(waiter);
        }
      }
    }
    return next;
  }
}
