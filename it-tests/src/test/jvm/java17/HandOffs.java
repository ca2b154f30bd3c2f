import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Initialisers that hand work to other threads, and themselves call nothing but the JDK. */
class HandOffs {
  static class Prices {
    static final int TOTAL;

    static {
      try {
        TOTAL = Executors.newSingleThreadExecutor().submit(() -> 1).get();
      } catch (InterruptedException | ExecutionException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  static void hangsOnAFuture() {
    System.out.println(Prices.TOTAL);
  }

  static class Warm {
    static final CountDownLatch READY = new CountDownLatch(1);

    static {
      Executors.newSingleThreadExecutor().execute(() -> READY.countDown());
      try {
        READY.await();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  static void hangsOnALatch() {
    System.out.println(Warm.READY);
  }

  enum Catalogue {
    INSTANCE;

    final int size = CompletableFuture.supplyAsync(() -> 1).join();
  }

  static void hangsInAnEnumsConstructor() {
    System.out.println(Catalogue.INSTANCE);
  }

  static class Forgotten {
    static final Object VALUE = new CompletableFuture<>().join();
  }

  static void hangsOnAFutureThatNobodyCompletes() {
    System.out.println(Forgotten.VALUE);
  }

  static class Rates {
    static {
      new FutureTask<>(() -> Hazards.LEDGER.credit(), null).run();
    }

    static void read() {}
  }

  static void mightHangOnTheMonitorThatItsTaskTakes() throws Exception {
    Threads.luckily(
        () -> Rates.read(),
        () -> {
          synchronized (Hazards.LEDGER) {
            Rates.read();
          }
        });
  }

  static int slowValue() {
    Threads.pause(Healthy.LONG / 2);
    return 1;
  }

  /** Its task needs nothing of it. */
  static class Patient {
    static final int VALUE = CompletableFuture.supplyAsync(HandOffs::slowValue).join();

    static void read() {}
  }

  /** Its task needs it, but it gives up. */
  static class Impatient {
    static final int VALUE =
        CompletableFuture.supplyAsync(() -> 1)
            .completeOnTimeout(0, Healthy.LONG / 2, TimeUnit.MILLISECONDS)
            .join();

    static void read() {}
  }

  /** Its task needs it, and is only waited for afterwards. */
  static class Eager {
    static final CompletableFuture<Void> WARMED = CompletableFuture.runAsync(() -> Eager.warm());

    static synchronized void warm() {}
  }

  static void healthy() throws Exception {
    Eager.WARMED.join();
    Thread impatient = Threads.start("impatient", () -> Impatient.read());
    Threads.together(() -> Patient.read(), () -> Patient.read());
    impatient.join();
  }
}
