package org.initwatch.agent.weave;

import java.io.Serializable;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.StampedLock;

/** Code to weave. */
public final class Samples {
  private Samples() {}

  public static final class NestedBlocks implements Callable<Object> {
    private final Object inner = new Object();

    @Override
    public synchronized Object call() {
      for (int i = 0; ; i++) {
        synchronized (inner) {
          switch (i) {
            case 0 -> {
              continue;
            }
            default -> {
              return i;
            }
          }
        }
      }
    }
  }

  public static final class Throwing implements Callable<Object> {
    private final Object inner = new Object();

    @Override
    public Object call() {
      try {
        return fail();
      } catch (IllegalStateException e) {
        return Thread.holdsLock(this) + " " + Thread.holdsLock(inner) + " " + e.getMessage();
      }
    }

    private synchronized Object fail() {
      synchronized (inner) {
        throw new IllegalStateException("thrown");
      }
    }
  }

  public static final class TimedTry implements Callable<Object> {
    @Override
    public Object call() throws InterruptedException {
      Lock lock = new ReentrantLock();
      boolean had = lock.tryLock(3, TimeUnit.SECONDS);
      lock.unlock();
      return had;
    }
  }

  public static final class Stamped implements Callable<Object> {
    @Override
    public synchronized Object call() {
      StampedLock lock = new StampedLock();
      lock.unlock(lock.writeLock());
      return lock.isWriteLocked();
    }
  }

  public static final class Constants implements Callable<Object> {
    private static final List<String> NAMES = List.of("a", "b");

    @Override
    public Object call() {
      return NAMES.size();
    }
  }

  @SuppressWarnings({"serial", "ClassInitializationDeadlock"})
  public static class Parent implements Serializable, Callable<Object> {
    private static final Parent DEFAULT = new Child();

    @Override
    public synchronized Object call() {
      return DEFAULT.getClass().getName();
    }
  }

  @SuppressWarnings("serial")
  public static final class Child extends Parent {}
}
