import java.lang.ref.WeakReference;

/** Programs that the agent's hooks could change. Each throws if they do. */
class Unharmed {
  private static final Object OUTER = new Object();
  private static final Object INNER = new Object();
  private static int framesToLeave;

  static synchronized void aLockThatWasMadeUnderAnotherIsCollected() {
    WeakReference<Account> made = new WeakReference<>(new Account());
    System.gc();
    if (made.get() != null) {
      throw new AssertionError("it is still there");
    }
  }

  static void theFirstOrderComesAtTheEndOfTheStack() {
    synchronized (OUTER) {
      framesToLeave = 20;
    }
    descend();
    if (new Throwable().getStackTrace().length == 0) {
      throw new AssertionError("no stack trace");
    }
  }

  private static void descend() {
    try {
      descend();
    } catch (StackOverflowError e) {
      if (framesToLeave-- > 0) {
        throw e;
      }
      synchronized (OUTER) {
        synchronized (INNER) {
          INNER.notifyAll();
        }
      }
    }
  }

  static class Stamped {
    final long stamp = writeLock(new Object());

    static long writeLock(Object owner) {
      return 7;
    }
  }

  static void aMethodOnlyHasTheNameOfALock() {
    new Stamped();
  }

  static void all() {
    theFirstOrderComesAtTheEndOfTheStack();
    aLockThatWasMadeUnderAnotherIsCollected();
    aMethodOnlyHasTheNameOfALock();
  }
}
