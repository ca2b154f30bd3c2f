import java.util.concurrent.locks.ReentrantLock;

/** Prints the nanoseconds that an uncontended lock of the given kind takes, at best. */
public final class LockLoop {
  private static final int TURNS = 2_000_000;

  private final Object monitor = new Object();
  private final ReentrantLock lock = new ReentrantLock();
  private long count;

  // The JIT would merge the blocks of an unrolled loop if nothing stood between them.
  private volatile boolean isStopped;

  private void countUnderMonitor() {
    for (int i = 0; i < TURNS && !isStopped; i++) {
      synchronized (monitor) {
        count++;
      }
    }
  }

  private void countUnderLock() {
    for (int i = 0; i < TURNS && !isStopped; i++) {
      lock.lock();
      try {
        count++;
      } finally {
        lock.unlock();
      }
    }
  }

  public static void main(String[] arguments) {
    LockLoop loop = new LockLoop();
    Runnable round =
        arguments[0].equals("synchronized") ? loop::countUnderMonitor : loop::countUnderLock;
    long best = Long.MAX_VALUE;
    for (int i = 0; i < 12; i++) {
      long start = System.nanoTime();
      round.run();
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println(best * 12.0 / loop.count);
  }
}
