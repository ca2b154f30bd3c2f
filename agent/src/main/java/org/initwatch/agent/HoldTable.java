package org.initwatch.agent;

import org.initwatch.agent.record.Shim;

/**
 * The shim's stack of holds for one thread, written in place, since a native call costs more than a
 * lock does. Where a method returns false the holds are as they were, and the shim is to be called.
 *
 * <p>The build moves this class to {@code java.lang}, so that no JDK internals need be exported.
 * Any code can call it there, so it takes no address, and serves only the thread that made it.
 */
public final class HoldTable {
  private static final Unsafe MEMORY = Unsafe.getUnsafe();

  // The layout of struct thread, which java_bridge.c asserts. Its first field is the top's slot.
  private static final int HOLDS = 32;
  private static final int FRESH_LOCK = 424;
  private static final int KNOWN_TOP = 432;
  private static final int EMPTY = 1;
  private static final int LAST_SLOT = 21;
  private static final int RESOURCE_SHIFT = 56;

  private final long state;
  private final Thread owner = Thread.currentThread();

  /** A virtual thread must not keep the table of a carrier, which may end before it. */
  public HoldTable() {
    boolean isVirtual = owner.getClass().getName().equals("java.lang.VirtualThread");
    state = Shim.predicts() && !isVirtual ? Shim.threadState() : 0;
  }

  /** A request under other holds is an order, which is the shim's to judge. */
  public boolean push(int resource, long id, int site, boolean isRequest) {
    int top = top();
    if (top != EMPTY && (isRequest || top < EMPTY || top >= LAST_SLOT)) {
      return false;
    }
    // Until it is claimed, the JVM or a signal handler may use the slot. Once it is, they must not
    // find one of their own mutexes in it.
    MEMORY.putLong(slot(top + 1), id);
    MEMORY.putInt(state, top + 1);
    MEMORY.putInt(state + KNOWN_TOP, 0);
    MEMORY.putLong(slot(top + 1), id);
    MEMORY.putLong(slot(top + 1) + Long.BYTES, (long) resource << RESOURCE_SHIFT | site);
    return MEMORY.getInt(state) == top + 1;
  }

  /** Drops the innermost hold, if it is this one. */
  public boolean pop(int resource, long id) {
    int top = top();
    if (top <= EMPTY
        || MEMORY.getLong(slot(top)) != id
        || MEMORY.getLong(slot(top) + Long.BYTES) >>> RESOURCE_SHIFT != resource) {
      return false;
    }
    MEMORY.putInt(state, top - 1);
    MEMORY.putLong(state + FRESH_LOCK, 0);
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // A thread's equals is application code.
  private int top() {
    return state != 0 && owner == Thread.currentThread() ? MEMORY.getInt(state) : 0;
  }

  private long slot(int index) {
    return state + HOLDS + 2L * Long.BYTES * index;
  }
}
