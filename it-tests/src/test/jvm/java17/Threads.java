import java.util.concurrent.atomic.AtomicInteger;

/** Starts and paces threads without any lock, so that the pacing orders nothing. */
class Threads {
  private static final AtomicInteger arrived = new AtomicInteger();
  private static volatile boolean firstEnded;

  interface Task {
    void run() throws Exception;
  }

  static Runnable unchecked(Task task) {
    return () -> {
      try {
        task.run();
      } catch (Exception e) {
        e.printStackTrace();
        Runtime.getRuntime().halt(1);
      }
    };
  }

  static Thread start(String name, Task task) {
    Thread thread = new Thread(unchecked(task), name);
    thread.start();
    return thread;
  }

  static void together(Task first, Task second) throws InterruptedException {
    Thread one = start("first", first);
    Thread other = start("second", second);
    one.join();
    other.join();
  }

  /** Both threads exist throughout, but the second happens to act late. */
  static void luckily(Task first, Task second) throws InterruptedException {
    together(
        () -> {
          first.run();
          firstEnded = true;
        },
        () -> {
          while (!firstEnded) {
            pause(5);
          }
          second.run();
        });
  }

  /** Returns once two threads have called it. */
  static void meet() {
    arrived.incrementAndGet();
    while (arrived.get() < 2) {
      Thread.onSpinWait();
    }
  }

  static void pause(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
