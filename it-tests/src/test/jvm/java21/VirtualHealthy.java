import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

class VirtualHealthy {
  static void manyThreadsThatSleepUnderLocks() {
    Account account = new Account();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      for (int i = 0; i < 500; i++) {
        threads.submit(
            () -> {
              account.lock.lock();
              synchronized (account) {
                Threads.pause(4);
              }
              account.lock.unlock();
            });
      }
    }
  }
}
