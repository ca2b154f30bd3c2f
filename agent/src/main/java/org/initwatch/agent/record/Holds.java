package org.initwatch.agent.record;

import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.initwatch.agent.HoldTable;
import org.jspecify.annotations.Nullable;

/** What one Java thread holds, mirrored in the shim's stack of native holds. */
final class Holds {
  private static final int DEPTH_LIMIT = 4_096;
  private static final ThreadLocal<Holds> CURRENT = new ThreadLocal<>();
  private static final @Nullable Class<?> VIRTUAL_THREAD = virtualThreadClass();

  /**
   * The shim's stack belongs to the carrier, which a virtual thread may leave while it holds a
   * lock. It cannot leave inside an initialiser or a load, so only those are recorded for it.
   */
  final boolean isVirtual =
      VIRTUAL_THREAD != null && VIRTUAL_THREAD.isInstance(Thread.currentThread());

  /** The initialisers that this thread has waited for, had they been running. */
  final BitSet passed = new BitSet();

  final FreshLocks fresh = new FreshLocks();

  /** Whether the innermost hold is that of a {@code tryLock} that has not returned. */
  boolean trying;

  /** Whether it has really waited in the method that awaits a signal. */
  boolean wasWoken;

  /** A bit for each JUnit node that the thread is in, innermost lowest: whether it was recorded. */
  long tests;

  private final HoldTable table = new HoldTable();
  private Held[] stack = new Held[4];
  private int depth;

  /** Entries are reused, so that taking a lock allocates nothing. */
  static final class Held {
    /** A monitor's object, a lock or an {@link Initialiser}. */
    @Nullable Object object;

    int resource;
    long id;
    int site;

    /** Whether an outer entry holds the same thing; the shim knows only that one. */
    boolean again;

    boolean awaitsSignal;
  }

  static Holds current() {
    Holds holds = CURRENT.get();
    return holds != null ? holds : first();
  }

  private static Holds first() {
    Holds holds = new Holds();
    CURRENT.set(holds);
    if (Shim.predicts() && !holds.isVirtual) {
      Shim.nameThread(Thread.currentThread().getName());
    }
    return holds;
  }

  int depth() {
    return depth;
  }

  Held at(int index) {
    return stack[index];
  }

  /** The position of the innermost hold on an object, or -1. */
  int find(Object object, int resource) {
    int index = depth - 1;
    while (index >= 0 && (stack[index].object != object || stack[index].resource != resource)) {
      index--;
    }
    return index;
  }

  /** Takes a resource; {@code waits} is false when the thread would give up rather than wait. */
  boolean take(Object object, int resource, long id, Site site, boolean waits) {
    if (depth == DEPTH_LIMIT) {
      return false;
    }
    boolean again = holds(resource, id);
    boolean asks =
        waits
            && !again
            && !site.takesFreshLock
            && !fresh.has(object)
            && isWorthAsking(resource, id, site);
    if (depth == stack.length) {
      stack = Arrays.copyOf(stack, 2 * depth);
    }
    if (stack[depth] == null) {
      stack[depth] = new Held();
    }
    Held held = stack[depth++];
    held.object = object;
    held.resource = resource;
    held.id = id;
    held.site = site.id;
    held.again = again;
    held.awaitsSignal = site.awaitsSignal();
    // Initialisers nest all the time. Theirs is taken only if they turn out to form a cycle.
    if (!again
        && !table.push(resource, id, site.labelled(), asks)
        && Shim.hold(resource, id, site.id, asks)
        && resource != Shim.CLASS) {
      Callers.record(id, Callers.here());
    }
    return true;
  }

  /** Does nothing for position -1. */
  void drop(int index) {
    if (index < 0) {
      return;
    }
    Held held = stack[index];
    if (!held.again && !table.pop(held.resource, held.id)) {
      Shim.release(held.resource, held.id);
    }
    fresh.released(index);
    held.object = null;
    depth--;
    if (index < depth) {
      System.arraycopy(stack, index + 1, stack, index, depth - index);
      stack[depth] = held;
    }
  }

  /** Forgets locks that were released, or never taken, out of the agent's sight. */
  void dropStale() {
    for (int index = depth - 1; index >= 0; index--) {
      Object object = stack[index].object;
      boolean stale;
      if (stack[index].resource == Shim.MONITOR) {
        stale = !Thread.holdsLock(object);
      } else if (object instanceof ReentrantLock lock) {
        stale = !lock.isHeldByCurrentThread();
      } else {
        stale =
            object instanceof ReentrantReadWriteLock.WriteLock lock
                && !lock.isHeldByCurrentThread();
      }
      if (stale) {
        drop(index);
      }
    }
  }

  private boolean holds(int resource, long id) {
    for (int index = 0; index < depth; index++) {
      if (stack[index].id == id && stack[index].resource == resource) {
        return true;
      }
    }
    return false;
  }

  private boolean isWorthAsking(int resource, long id, Site site) {
    if (depth == 0) {
      return true; // Only native holds count, and only the shim knows of those.
    }
    dropStale();
    long order = id;
    for (int index = 0; index < depth; index++) {
      order = order * 31 + stack[index].id;
      if (stack[index].resource == Shim.CLASS
          && stack[index].object instanceof Initialiser running
          && resource != Shim.CLASS) {
        running.askedForSomething = true;
      }
    }
    return site.admits(order);
  }

  private static @Nullable Class<?> virtualThreadClass() {
    try {
      return Class.forName("java.lang.VirtualThread", false, null);
    } catch (ClassNotFoundException e) {
      return null;
    }
  }
}
