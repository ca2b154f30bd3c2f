import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/** Each of these looks like a hang or a hazard, and is neither. */
class Healthy {
  /** Many patrols of the watcher. */
  static final int LONG = 2500;

  static void timedLocksInOppositeOrders() throws Exception {
    Account a = new Account();
    Account b = new Account();
    Threads.together(() -> holdAndTry(a.lock, b.lock), () -> holdAndTry(b.lock, a.lock));
  }

  private static void holdAndTry(Lock held, Lock tried) throws Exception {
    held.lock();
    Threads.meet();
    if (tried.tryLock(LONG, TimeUnit.MILLISECONDS)) {
      tried.unlock();
    }
    held.unlock();
  }

  static void timedJoinUnderAMonitor() throws Exception {
    Account account = new Account();
    synchronized (account) {
      Threads.start("clerk", account::credit).join(LONG);
    }
  }

  static void aStuckTaskThatTimesOutOrIsOutrun() {
    Account account = new Account();
    synchronized (account) {
      CompletableFuture.runAsync(account::credit).thenRun(() -> {}).completeOnTimeout(null, LONG, TimeUnit.MILLISECONDS).join();
      CompletableFuture<Void> rival = new CompletableFuture<Void>().completeOnTimeout(null, LONG, TimeUnit.MILLISECONDS);
      CompletableFuture.runAsync(account::credit).runAfterEither(rival, () -> {}).join();
    }
  }

  static void aLockWaitThatIsInterrupted() throws Exception {
    Account account = new Account();
    account.lock.lock();
    Thread clerk =
        Threads.start(
            "clerk",
            () -> {
              try {
                account.lock.lockInterruptibly();
              } catch (InterruptedException expected) {
                return;
              }
            });
    Threads.start(
        "watchdog",
        () -> {
          Threads.pause(LONG);
          clerk.interrupt();
        });
    clerk.join();
  }

  static void monitorsThatChangeHandsFast() throws Exception {
    Account[] accounts = {new Account(), new Account()};
    long end = System.nanoTime() + LONG * 1_000_000L;
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      threads.add(
          Threads.start(
              "clerk",
              () -> {
                for (int turn = 0; System.nanoTime() < end; turn++) {
                  synchronized (accounts[turn % 2]) {
                    Thread.yield();
                  }
                }
              }));
    }
    for (Thread thread : threads) {
      thread.join();
    }
  }

  static class Scheduled {
    static final Object VALUE =
        new CompletableFuture<>().completeOnTimeout(1, LONG, TimeUnit.MILLISECONDS).join();

    static void read() {}
  }

  static void initialiserWaitsForATimer() throws Exception {
    Threads.together(() -> Scheduled.read(), () -> Scheduled.read());
  }

  static class Collecting {
    static {
      List<int[]> kept = new ArrayList<>();
      for (long end = System.nanoTime() + LONG * 1_000_000L; System.nanoTime() < end; ) {
        for (int i = 0; i < 200_000 && kept.size() < 2_000_000; i++) {
          kept.add(new int[4]);
        }
        System.gc();
      }
    }

    static void read() {}
  }

  static void initialiserWaitsForTheCollector() throws Exception {
    Threads.together(() -> Collecting.read(), () -> Collecting.read());
  }

  /** Threads that wake into a long pause sleep with no time limit, under their old frames. */
  static void timedWaitsThatEndDuringACollection() throws Exception {
    Account a = new Account();
    Account b = new Account();
    long end = System.nanoTime() + 2 * LONG * 1_000_000L;
    Thread collector =
        Threads.start(
            "collector",
            () -> {
              Object[] chain = null;
              for (int i = 0; i < 12_000_000; i++) {
                chain = new Object[] {chain};
              }
              while (System.nanoTime() < end && chain != null) {
                System.gc();
              }
            });
    Threads.together(() -> keepTrying(a.lock, b.lock, end), () -> keepTrying(b.lock, a.lock, end));
    collector.join();
  }

  private static void keepTrying(Lock held, Lock tried, long end) throws Exception {
    held.lock();
    Threads.meet();
    while (System.nanoTime() < end) {
      if (tried.tryLock(20, TimeUnit.MILLISECONDS)) {
        tried.unlock();
      }
    }
    held.unlock();
  }

  static void slowShutdownHook() {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Threads.pause(LONG), "flush"));
    System.out.println("done");
    System.exit(0);
  }

  static void oppositeOrdersBehindAGate() throws Exception {
    Account a = new Account();
    Account b = new Account();
    Object gate = new Object();
    Threads.luckily(() -> payBehind(gate, a, b), () -> payBehind(gate, b, a));
  }

  private static void payBehind(Object gate, Account from, Account to) {
    synchronized (gate) {
      from.pay(to, false);
    }
  }

  static void oppositeOrdersApartByAJoin() throws Exception {
    Account a = new Account();
    Account b = new Account();
    Threads.start("first", () -> a.pay(b, false)).join();
    Threads.start("second", () -> b.pay(a, false)).join();
  }

  static void aLockReleasedThroughAMethodReference() throws Exception {
    Account a = new Account();
    Account b = new Account();
    Threads.luckily(
        () -> {
          a.lock.lock();
          Runnable release = a.lock::unlock;
          release.run();
          b.lock.lock();
          b.lock.unlock();
        },
        () -> b.payLocked(a, false));
  }

  static void aCycleOfInitialisersEnteredAtOneClass() throws Exception {
    Threads.luckily(
        () -> Hazards.Hen.make(),
        () -> {
          Hazards.Hen.make();
          Hazards.Egg.make();
        });
  }

  static void aCycleOfInitialisersFinishedBeforeTheThreadStarts() throws Exception {
    Hazards.Hen.make();
    Threads.start("late", () -> Hazards.Egg.make()).join();
  }

  static void aCycleOfInitialisersFinishedBeforeTheTaskIsSubmitted() throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    pool.submit(() -> {}).get();
    Hazards.Hen.make();
    pool.submit(() -> Hazards.Egg.make()).get();
    pool.shutdown();
  }

  static class Registry {
    static final Object LOCK = new Object();

    static {
      reload();
    }

    static void reload() {
      synchronized (LOCK) {
        Threads.pause(1);
      }
    }
  }

  static void aClassUsedUnderItsOwnLock() throws Exception {
    Threads.luckily(
        () -> Registry.reload(),
        () -> {
          synchronized (Registry.LOCK) {
            Registry.reload();
          }
        });
  }

  static void stackOverflowUnderMonitors() throws Exception {
    Account account = new Account();
    try {
      recurse(account);
    } catch (StackOverflowError expected) {
      Threads.start("clerk", account::credit).join();
    }
  }

  private static synchronized void recurse(Account account) {
    synchronized (account) {
      recurse(account);
    }
  }

  /** As in OSGi, only java.* comes from the parent. */
  static void aLoaderThatSharesOnlyJavaPackages() throws Exception {
    ClassLoader bundle =
        new ClassLoader(null) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("java.")) {
              return super.loadClass(name, resolve);
            }
            try (InputStream in = ClassLoader.getSystemResourceAsStream(name + ".class")) {
              byte[] code = in.readAllBytes();
              return defineClass(name, code, 0, code.length);
            } catch (Exception e) {
              throw new ClassNotFoundException(name, e);
            }
          }
        };
    Class<?> type = bundle.loadClass("Account");
    var constructor = type.getDeclaredConstructor();
    var credit = type.getDeclaredMethod("credit");
    constructor.setAccessible(true);
    credit.setAccessible(true);
    credit.invoke(constructor.newInstance());
  }

  /** Ends only by a signal. */
  static void idleServer() throws Exception {
    CountDownLatch stop = new CountDownLatch(1);
    Runtime.getRuntime().addShutdownHook(new Thread(stop::countDown));
    Executors.newFixedThreadPool(2).submit(() -> {}).get();
    stop.await();
  }
}
