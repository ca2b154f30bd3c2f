import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Each of these returns, but would hang under another schedule. */
class Hazards {
  static void monitors() throws Exception {
    Account a = new Account();
    Account b = new Account();
    Threads.luckily(() -> a.pay(b, false), () -> b.pay(a, false));
  }

  static void locks() throws Exception {
    Account a = new Account();
    Account b = new Account();
    Threads.luckily(() -> a.payLocked(b, false), () -> b.payLocked(a, false));
  }

  static void readWriteLockAndMonitor() throws Exception {
    ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    Account account = new Account();
    Threads.luckily(
        () -> {
          lock.readLock().lock();
          account.credit();
          lock.readLock().unlock();
        },
        () -> {
          synchronized (account) {
            lock.writeLock().lock();
            lock.writeLock().unlock();
          }
        });
  }

  static class Hen {
    static final Object EGG = Egg.make();
    static final Object SELF = new Object();

    static Object make() {
      return SELF;
    }
  }

  static class Egg {
    static final Object HEN = Hen.SELF;

    static Object make() {
      return HEN;
    }
  }

  static void initialisersThatNeedEachOther() throws Exception {
    Threads.luckily(() -> Hen.make(), () -> Egg.make());
  }

  interface Shape {
    Shape NONE = new Dot();

    default int area() {
      return 0;
    }
  }

  static class Dot implements Shape {}

  static void interfaceMakesItsImplementation() throws Exception {
    Threads.luckily(() -> Shape.NONE.area(), () -> new Dot());
  }

  static final Account LEDGER = new Account();

  static class Rates {
    static {
      LEDGER.credit();
    }

    static void read() {}
  }

  static void classUsedUnderTheMonitorThatItsInitialiserTakes() throws Exception {
    Threads.luckily(
        () -> Rates.read(),
        () -> {
          synchronized (LEDGER) {
            Rates.read();
          }
        });
  }

  static void inAnUnpackedLibrary() throws Exception {
    Hangs.Unpacked.load();
    Threads.luckily(
        () -> Hangs.Unpacked.lockBoth(true, false), () -> Hangs.Unpacked.lockBoth(false, false));
    // The watcher reads a deleted library from the live process.
    Threads.pause(Healthy.LONG);
  }
}
