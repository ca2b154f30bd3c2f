package org.initwatch.agent.record;

/**
 * Records {@link Thread#join}, which orders two threads as {@code pthread_join} does but never
 * reaches it.
 */
public final class Joins {
  private static final int TID_BITS = 24;

  /**
   * The Java id and the kernel's id of the threads that ended most recently. The join itself makes
   * an entry visible; an atomic array would initialise {@code VarHandle} ahead of the program.
   */
  private static final long[] ended = new long[8_192];

  private Joins() {}

  public static void threadEnding() {
    // The shim saw the thread before the JVM named it.
    Shim.nameThread(Thread.currentThread().getName());
    long id = Thread.currentThread().getId();
    ended[slot(id)] = id << TID_BITS | Shim.tid();
  }

  public static void joined(Thread thread) {
    long id = thread.getId();
    long entry = ended[slot(id)];
    if (entry >>> TID_BITS == id && !thread.isAlive() && !Holds.current().isVirtual) {
      Shim.joined((int) entry & (1 << TID_BITS) - 1);
    }
  }

  private static int slot(long id) {
    return (int) id & ended.length - 1;
  }
}
