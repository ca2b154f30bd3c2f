package org.initwatch.watch;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Shows the launcher that the watcher is at work. It has a thread of its own, since an analysis can
 * be long, and so it must ask whether the watcher is stuck where it keeps the program stopped.
 */
final class Heartbeat {
  /** A stop takes milliseconds, or a second or two with steps on a busy machine. */
  private static final long LONGEST_STOP = 5_000_000_000L;

  private static final long GAP = 1_000_000_000;

  private final LongConsumer show;
  private final LongSupplier nanosInStop;

  /** The launcher has written the first. */
  private long beats = 1;

  Heartbeat(LongConsumer show, LongSupplier nanosInStop) {
    this.show = show;
    this.nanosInStop = nanosInStop;
  }

  void start() {
    Thread heart =
        new Thread(
            () -> {
              while (beats > 0) {
                beat();
                LockSupport.parkNanos(GAP);
              }
            },
            "heartbeat");
    heart.setDaemon(true);
    heart.start();
  }

  void beat() {
    if (nanosInStop.getAsLong() < LONGEST_STOP) {
      show.accept(++beats);
    }
  }
}
