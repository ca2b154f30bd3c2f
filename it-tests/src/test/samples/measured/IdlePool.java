import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;

/** A server with nothing to do: 400 threads wait for work. */
public final class IdlePool {
  private IdlePool() {}

  public static void main(String[] arguments) throws InterruptedException {
    ((ThreadPoolExecutor) Executors.newFixedThreadPool(400)).prestartAllCoreThreads();
    Thread.sleep(Long.MAX_VALUE);
  }
}
