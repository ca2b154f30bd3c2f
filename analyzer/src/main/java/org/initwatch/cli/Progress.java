package org.initwatch.cli;

import java.io.PrintStream;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Supplier;
import org.initwatch.report.text.Terminal;

/** One line on a terminal that says how far long work has come, and is gone when it ends. */
final class Progress implements AutoCloseable {
  private static final Duration QUIET_START = Duration.ofSeconds(1);
  private static final long REFRESH_MILLIS = 200;
  private static final String CLEAR_LINE = "\r\033[K";

  private final Timer timer = new Timer("progress", true);
  private final PrintStream terminal;
  private volatile Supplier<String> state = () -> "starting";
  private boolean shown;
  private boolean closed;

  private Progress(PrintStream terminal) {
    this.terminal = terminal;
  }

  /** Shows nothing unless the stream is a terminal and the work takes a while. */
  static Progress on(PrintStream stream) {
    return Terminal.isInteractive(stream) ? after(QUIET_START, stream) : new Progress(stream);
  }

  static Progress after(Duration delay, PrintStream terminal) {
    Progress progress = new Progress(terminal);
    progress.timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            progress.draw();
          }
        },
        delay.toMillis(),
        REFRESH_MILLIS);
    return progress;
  }

  /** The text is asked for from another thread. */
  void show(Supplier<String> text) {
    state = text;
  }

  private synchronized void draw() {
    if (!closed) {
      shown = true;
      terminal.print(CLEAR_LINE + "initwatch: " + state.get());
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    timer.cancel();
    if (shown) {
      terminal.print(CLEAR_LINE);
    }
  }
}
