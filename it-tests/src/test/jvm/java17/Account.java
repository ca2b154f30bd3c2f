import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

class Account {
  final Lock lock = new ReentrantLock();
  private int balance;

  synchronized void pay(Account other, boolean meet) {
    if (meet) {
      Threads.meet();
    }
    other.credit();
  }

  synchronized void credit() {
    balance++;
  }

  void payLocked(Account other, boolean meet) {
    lock.lock();
    try {
      if (meet) {
        Threads.meet();
      }
      other.lock.lock();
      other.lock.unlock();
    } finally {
      lock.unlock();
    }
  }
}
