package org.initwatch.agent.record;

import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** Records monitors and {@code java.util.concurrent} locks. */
public final class Locks {
  private static final int NOT_A_KNOWN_LOCK = -1;

  private Locks() {}

  public static void entering(@Nullable Object monitor, int site) {
    if (monitor != null) {
      take(monitor, monitor, Shim.MONITOR, site, true);
    }
  }

  public static void exited(Object monitor) {
    Holds holds = Holds.current();
    release(holds, holds.find(monitor, Shim.MONITOR));
  }

  /** The synchronized method at this site is about to return. */
  public static void returning(int site) {
    Holds holds = Holds.current();
    int index = holds.depth() - 1;
    while (index >= 0 && holds.at(index).site != site) {
      index--;
    }
    release(holds, index);
  }

  public static void locking(@Nullable Object lock, int site) {
    takeLock(lock, site, true);
  }

  public static void trying(@Nullable Object lock, int site) {
    Holds.current().trying = takeLock(lock, site, false);
  }

  public static void tried(boolean acquired) {
    Holds holds = Holds.current();
    if (holds.trying && !acquired) {
      holds.drop(holds.depth() - 1);
    }
    holds.trying = false;
  }

  public static void unlocked(Object lock) {
    Holds holds = Holds.current();
    release(holds, holds.find(lock, resource(lock)));
  }

  /** A constructor has made something that may serve as a lock. */
  public static void made(Object lock) {
    Holds holds = Holds.current();
    if (holds.depth() > 0 && lock.getClass() == ReentrantReadWriteLock.class) {
      holds.fresh.add(((ReentrantReadWriteLock) lock).readLock(), holds.depth());
      holds.fresh.add(((ReentrantReadWriteLock) lock).writeLock(), holds.depth());
    } else if (holds.depth() > 0) {
      holds.fresh.add(lock, holds.depth());
    }
  }

  /** The thread is about to signal under its innermost lock, or else has been woken there. */
  public static void usingCondition(boolean signals) {
    Holds holds = Holds.current();
    if (holds.depth() > 0 && signals) {
      Shim.send(holds.at(holds.depth() - 1).id, false);
    } else if (holds.depth() > 0) {
      Shim.receive(holds.at(holds.depth() - 1).id, false, false);
      holds.wasWoken = true;
    }
  }

  private static void release(Holds holds, int index) {
    if (index >= 0 && holds.at(index).awaitsSignal) {
      if (!holds.wasWoken) {
        Shim.receive(holds.at(index).id, false, false);
      }
      holds.wasWoken = false;
    }
    holds.drop(index);
  }

  private static boolean takeLock(@Nullable Object lock, int site, boolean waits) {
    if (lock == null || resource(lock) == NOT_A_KNOWN_LOCK) {
      return false;
    }
    int resource = resource(lock);
    Object identity = resource == Shim.LOCK ? lock : Shim.sharedState(lock, resource);
    return identity != null && take(lock, identity, resource, site, waits);
  }

  // A subclass may mean something else by lock(), and its methods are not the agent's to call.
  private static int resource(Object lock) {
    Class<?> type = lock.getClass();
    if (type == ReentrantLock.class) {
      return Shim.LOCK;
    }
    if (type == ReentrantReadWriteLock.ReadLock.class) {
      return Shim.READ_LOCK;
    }
    return type == ReentrantReadWriteLock.WriteLock.class ? Shim.WRITE_LOCK : NOT_A_KNOWN_LOCK;
  }

  // An id is a hash of the lock's type, which has a label, above a hash of its identity.
  private static boolean take(
      Object lock, Object identity, int resource, int siteId, boolean waits) {
    Holds holds = Holds.current();
    if (holds.isVirtual) {
      return false;
    }
    Site site = Site.withId(siteId);
    boolean isClass = identity instanceof Class;
    String name = (isClass ? (Class<?>) identity : identity.getClass()).getName();
    int type = (name.hashCode() * 2 + (isClass ? 1 : 0)) & 0x3fff_ffff;
    long typeId = Shim.NO_ADDRESS | (long) type << 32;
    if (site.meetsLockType(type)) {
      LockTypes.label(typeId, name, isClass);
    }
    return holds.take(lock, resource, typeId | System.identityHashCode(identity), site, waits);
  }
}
