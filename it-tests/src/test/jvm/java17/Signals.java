import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import sun.misc.Signal;

/** A class initialiser waits for a latch, and no other thread is left to open it. */
class Signals {
  private static final String SIGNAL = System.getProperty("signal");
  private static final CountDownLatch latch = new CountDownLatch(1);

  static class Settings {
    static {
      Threads.unchecked(latch::await).run();
    }

    static void use() {}
  }

  static void initialiserWaitsWithNoHandler() {
    Settings.use();
  }

  static void aHandlerOpensALatch() throws Exception {
    Signal.handle(new Signal(SIGNAL), signal -> open());
    waitForSignal();
  }

  static void aShutdownHookOpensALatch() throws Exception {
    Runtime.getRuntime().addShutdownHook(new Thread(new FutureTask<>(Signals::open, null)));
    waitForSignal();
  }

  private static void open() {
    System.out.println("opened");
    latch.countDown();
  }

  // The sender is an orphan, so that no thread here waits for it.
  private static void waitForSignal() throws IOException, InterruptedException {
    String later = "(sleep 4; kill -" + SIGNAL + " " + ProcessHandle.current().pid() + ") &";
    new ProcessBuilder("sh", "-c", later).inheritIO().start().waitFor();
    Settings.use();
  }
}
