package org.initwatch.runtime.hotspot;

/**
 * A thread that the JVM knows.
 *
 * @param address of HotSpot's {@code JavaThread}
 * @param platformObject its {@code java.lang.Thread}
 * @param object the same, or the virtual thread that it carries
 */
record JavaThread(
    long address,
    int tid,
    String name,
    Mode mode,
    long platformObject,
    long object,
    JavaStack stack) {

  /** Whose code the thread is in, as the JVM's safepoint protocol sees it. */
  enum Mode {
    NATIVE,
    /** Asleep inside the JVM, where a safepoint does not need it. */
    BLOCKED,
    /** In Java or in the JVM: a safepoint has to wait for it. */
    ACTIVE
  }
}
