package shop;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** The second hazard: a monitor and a lock, taken in either order. */
final class Prices {
  private final Lock rates = new ReentrantLock();
  private int cents = 100;

  synchronized int quote() {
    rates.lock();
    try {
      return cents;
    } finally {
      rates.unlock();
    }
  }

  void raise() {
    rates.lock();
    try {
      synchronized (this) {
        cents++;
      }
    } finally {
      rates.unlock();
    }
  }
}
