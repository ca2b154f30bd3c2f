import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Each of these never returns. */
class Hangs {
  static void monitors() throws Exception {
    Account a = new Account();
    Account b = new Account();
    Threads.together(() -> a.pay(b, true), () -> b.pay(a, true));
  }

  static void monitorsBesideABusyThread() throws Exception {
    Threads.start(
        "ticker",
        () -> {
          while (true) {
            Threads.pause(1);
          }
        });
    monitors();
  }

  static void locks() throws Exception {
    Account a = new Account();
    Account b = new Account();
    Threads.together(() -> a.payLocked(b, true), () -> b.payLocked(a, true));
  }

  static void readerAsksToWrite() {
    ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    lock.readLock().lock();
    lock.writeLock().lock();
  }

  static void joinUnderAMonitor() throws Exception {
    Account account = new Account();
    synchronized (account) {
      Threads.start("clerk", account::credit).join();
    }
  }

  static void joinOfANotifiedThread() throws Exception {
    Account account = new Account();
    Thread clerk =
        Threads.start(
            "clerk",
            () -> {
              synchronized (account) {
                Threads.meet();
                account.wait();
              }
            });
    Threads.meet();
    synchronized (account) {
      account.notify();
      clerk.join();
    }
  }

  static void futureUnderAMonitor() throws Exception {
    Account account = new Account();
    synchronized (account) {
      Executors.newSingleThreadExecutor().submit(account::credit).get();
    }
  }

  static void stageUnderAMonitor() {
    new java.util.Timer();
    Account account = new Account();
    synchronized (account) {
      CompletableFuture.runAsync(account::credit).thenApply(String::valueOf).join();
    }
  }

  static void forkJoinTaskUnderAMonitor() {
    Account account = new Account();
    synchronized (account) {
      ForkJoinTask<?> task =
          new ForkJoinPool(1)
              .submit(
                  () -> {
                    Threads.meet();
                    account.credit();
                  });
      Threads.meet();
      task.join();
    }
  }

  static void taskWaitsForItsOwnExecutor() throws Exception {
    ExecutorService one = Executors.newSingleThreadExecutor();
    one.submit(() -> one.submit(() -> 1).get()).get();
  }

  static class Settings {
    static final int SIZE =
        CompletableFuture.supplyAsync(() -> 1, Executors.newCachedThreadPool()).join();
  }

  static void initialiserWaitsForItsLambda() {
    System.out.println(Settings.SIZE);
  }

  static void shutdownHookNeedsTheExitingThreadsMonitor() {
    Account account = new Account();
    Runtime.getRuntime().addShutdownHook(new Thread(account::credit, "flush"));
    synchronized (account) {
      System.exit(0);
    }
  }

  /** The constructor of libupcall.so runs this under the loader lock. */
  static void collectInAConstructor() throws Exception {
    System.gc();
    Threads.pause(1);
    Thread linker =
        Threads.start(
            "linker",
            () -> {
              Threads.meet();
              // The JVM links its own native methods without leaving the VM.
              Runtime.getRuntime().freeMemory();
            });
    Upcall.action =
        () -> {
          Threads.meet();
          Threads.pause(300);
          System.gc();
        };
    System.loadLibrary("upcall");
    linker.join();
  }

  static void inAnUnpackedLibrary() throws Exception {
    Unpacked.load();
    Threads.together(() -> Unpacked.lockBoth(true, true), () -> Unpacked.lockBoth(false, true));
  }

  static class Unpacked {
    static void load() throws Exception {
      Path copy = Files.createTempFile("libpair", ".so");
      Path original = Path.of(System.getProperty("java.library.path"), "libpair.so");
      Files.copy(original, copy, StandardCopyOption.REPLACE_EXISTING);
      System.load(copy.toString());
      Files.delete(copy);
    }

    static native void lockBoth(boolean forwards, boolean meet);
  }
}
