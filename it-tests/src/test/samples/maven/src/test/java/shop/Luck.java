package shop;

import java.util.concurrent.atomic.AtomicBoolean;

/** Stands in for the schedule on which two threads happen not to meet. */
final class Luck {
  private Luck() {}

  static void oneAfterTheOther(Runnable first, Runnable second) throws InterruptedException {
    AtomicBoolean firstIsDone = new AtomicBoolean();
    Thread other =
        new Thread(
            () -> {
              while (!firstIsDone.get()) {
                Thread.yield();
              }
              second.run();
            },
            "other");
    other.start();
    first.run();
    firstIsDone.set(true);
    other.join();
  }
}
