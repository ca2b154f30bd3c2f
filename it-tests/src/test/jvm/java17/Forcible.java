import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Orders that only time keeps apart, so that a delay can make them meet. */
class Forcible {
  private static final Object INDEX = new Object();
  private static final Lock STORE = new ReentrantLock();

  private static void staggered(Threads.Task early, Threads.Task late) throws Exception {
    Threads.together(
        early,
        () -> {
          Threads.pause(400);
          late.run();
        });
  }

  static void synchronizedMethods() throws Exception {
    Account a = new Account();
    Account b = new Account();
    staggered(() -> a.pay(b, false), () -> b.pay(a, false));
  }

  static void monitorAgainstLock() throws Exception {
    staggered(Forcible::reindex, Forcible::compact);
  }

  private static void reindex() {
    synchronized (INDEX) {
      STORE.lock();
      STORE.unlock();
    }
  }

  private static void compact() {
    STORE.lock();
    try {
      synchronized (INDEX) {
        INDEX.notifyAll();
      }
    } finally {
      STORE.unlock();
    }
  }

  static void classUnderTheMonitorThatItsInitialiserTakes() throws Exception {
    staggered(
        () -> Hazards.Rates.read(),
        () -> {
          synchronized (Hazards.LEDGER) {
            Hazards.Rates.read();
          }
        });
  }

  static void interfaceMakesItsImplementation() throws Exception {
    staggered(() -> Hazards.Shape.NONE.area(), () -> new Hazards.Dot());
  }
}
