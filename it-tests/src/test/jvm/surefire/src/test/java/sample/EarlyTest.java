package sample;

import org.junit.jupiter.api.Test;

class EarlyTest {
  @Test
  void passesByLuck() throws Exception {
    Object debit = new Object();
    Object credit = new Object();
    Thread one = new Thread(() -> lockBoth(debit, credit));
    Thread other =
        new Thread(
            () -> {
              while (one.getState() != Thread.State.TERMINATED) {
                Thread.yield();
              }
              lockBoth(credit, debit);
            });
    other.start();
    one.start();
    other.join();
  }

  @Test
  void passesAnyway() {
    lockBoth(this, this);
  }

  static void lockBoth(Object outer, Object inner) {
    synchronized (outer) {
      synchronized (inner) {
        Thread.yield();
      }
    }
  }
}
