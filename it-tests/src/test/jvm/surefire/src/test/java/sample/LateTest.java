package sample;

import org.junit.jupiter.api.Test;

class LateTest {
  @Test
  synchronized void hangs() throws Exception {
    Thread clerk = new Thread(() -> EarlyTest.lockBoth(this, this));
    clerk.start();
    clerk.join();
  }
}
