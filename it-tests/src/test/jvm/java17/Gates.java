/** Native mutexes that Java code takes and releases. */
final class Gates {
  private static final Object MONITOR = new Object();
  private static volatile boolean isDone;

  private Gates() {}

  private static native int lock(int which);

  private static native int unlock(int which);

  private static void reverse() {
    while (!isDone) {
      Thread.onSpinWait();
    }
    lock(0);
    synchronized (MONITOR) {
      unlock(0);
    }
  }

  static void aMonitorInPlaceOfAMutex() throws InterruptedException {
    System.loadLibrary("gates");
    Thread other = new Thread(Gates::reverse);
    other.start();
    // Twice, so that nothing is done for the first time between the mutex and the monitor.
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < 5; i++) {
        lock(1);
        lock(0);
        unlock(0);
        unlock(1);
      }
      synchronized (MONITOR) {
        if (round == 1) {
          lock(0);
          unlock(0);
        }
      }
    }
    isDone = true;
    other.join();
  }
}
