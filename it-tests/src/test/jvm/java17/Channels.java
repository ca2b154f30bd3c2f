import java.io.FileInputStream;

/** One thread loads a library that needs the JDK's channels, whose initialiser loads another. */
class Channels {
  /** Hangs where the JDK has one lock for all libraries. */
  static void firstUsedDuringALoad() throws Exception {
    Thread reader =
        Threads.start(
            "reader",
            () -> {
              Threads.meet();
              openAChannel();
            });
    Upcall.action =
        () -> {
          Threads.meet();
          while (reader.getState() == Thread.State.RUNNABLE) {
            Threads.pause(1);
          }
        };
    System.loadLibrary("channels");
    reader.join();
  }

  static void firstUsedBeforeALoad() throws Exception {
    openAChannel();
    firstUsedDuringALoad();
  }

  private static void openAChannel() throws Exception {
    new FileInputStream("/dev/null").getChannel().close();
  }
}
