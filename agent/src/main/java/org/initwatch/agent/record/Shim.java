package org.initwatch.agent.record;

import org.jspecify.annotations.Nullable;

/** The native side, which writes the journal. Its C half is {@code java_bridge.c}. */
public final class Shim {
  // Ordinals of the analyzer's Activity and Resource; a test holds them equal.
  public static final int JAVA_LOAD = 9;
  public static final int PANAMA_LOOKUP = 11;
  public static final int CLASS_INIT = 12;
  public static final int SHUTDOWN_HOOK = 13;
  public static final int TEST = 14;
  static final int SITE = 0;
  static final int READ_LOCK = 2;
  static final int WRITE_LOCK = 3;
  static final int CLASS = 21;
  static final int MONITOR = 22;
  static final int LOCK = 23;
  static final int LIBRARY_LOCK = 24;

  /** Set in the id of every Java resource, so that none is taken for an address. */
  static final long NO_ADDRESS = 1L << 62;

  private static boolean predicts;
  private static boolean followsThreads;
  private static boolean warned;

  private Shim() {}

  /** Whether locks and hand-offs are recorded. Otherwise there are only activities. */
  public static boolean predicts() {
    return predicts;
  }

  /** Whether the agent has to tell of new threads, because no shim sees them being made. */
  public static boolean followsThreads() {
    return followsThreads;
  }

  /**
   * Binds every native method now. Left to its first call, binding would go through {@code dlsym}
   * and wait for the loader lock.
   */
  public static boolean connect(boolean withHazards) {
    boolean bound = bind(withHazards);
    predicts = bound && withHazards;
    return bound;
  }

  /** The same for the small library that stands in for the shim, and opens the journal. */
  public static boolean connectAlone(String journal, boolean withHazards, boolean gates) {
    followsThreads = withHazards;
    return openJournal(journal, gates) && (!withHazards || followThreads()) && connect(withHazards);
  }

  /** Puts the agent's first failure in the report. */
  public static void warnOnce(String what, Throwable cause) {
    if (!warned) {
      try {
        gap(what + ": " + cause);
        warned = true;
      } catch (LinkageError | VirtualMachineError e) {
        // There is no way to say it now; the next failure tries again.
      }
    }
  }

  private static native boolean bind(boolean withHazards);

  private static native boolean openJournal(String journal, boolean gates);

  private static native boolean followThreads();

  /** Only where the agent {@link #followsThreads}. */
  public static native void starting(Thread thread);

  /** Takes a launcher's variable, such as {@code RANK=3}. */
  public static native void rank(String setting);

  public static native void begin(int activity, long site, String name);

  public static native void end(int activity, boolean threw);

  private static native void gap(String text);

  static native void label(int resource, long id, String name);

  /** The address of the thread's {@code struct thread}, or 0 if the shim must see every hold. */
  public static native long threadState();

  /** This and the next return whether the order is new, and is to have its stack recorded. */
  static native boolean hold(int resource, long id, long site, boolean request);

  static native boolean request(int resource, long id, long site);

  /** The stack of the thread's last request for that resource. */
  static native void callers(long wanted, long[] sites);

  static native void send(long channel, boolean isSemaphore);

  static native void receive(long channel, boolean isSemaphore, boolean all);

  /** False if a thread that this one wakes would learn nothing. */
  static native boolean knowsAnyOrder();

  /** How often this thread has woken or started another. */
  static native int signals();

  static native void release(int resource, long id);

  static native void nameThread(String name);

  static native int tid();

  static native void joined(int tid);

  /** The private object that the two halves of a read-write lock have in common. */
  static native @Nullable Object sharedState(Object half, int resource);
}
