package org.initwatch.agent.record;

import java.util.HashSet;
import java.util.Set;

/** Names each type of lock in the log, once. */
final class LockTypes {
  private static final int LIMIT = 50_000;
  private static final String READ_WRITE_LOCK = "java.util.concurrent.locks.ReentrantReadWriteLock";
  private static final Set<Long> labelled = new HashSet<>();

  private LockTypes() {}

  static void label(long typeId, String className, boolean isClassObject) {
    synchronized (labelled) {
      if (labelled.size() == LIMIT || !labelled.add(typeId)) {
        return;
      }
    }
    // A read-write lock is known by the inner object that its two halves share.
    String name = className.startsWith(READ_WRITE_LOCK) ? READ_WRITE_LOCK : className;
    Shim.label(Shim.MONITOR, typeId, isClassObject ? name + ".class" : name);
  }
}
