package org.initwatch.prove;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.FileReader;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.initwatch.event.Failure;

/** The launcher that started the analyzer, and starts each run for it: {@code proving.c}. */
public final class Launcher implements AutoCloseable {
  static final String NO_SETTING = "-";

  private final OutputStream orders;
  private final BufferedReader answers;
  private boolean isInterrupted;

  /** Takes the numbers of its two pipes. */
  public Launcher(String ordersDescriptor, String answersDescriptor) {
    try {
      orders = new FileOutputStream("/proc/self/fd/" + ordersDescriptor);
      answers = new BufferedReader(new FileReader("/proc/self/fd/" + answersDescriptor, UTF_8));
    } catch (IOException e) {
      throw new Failure("cannot reach the launcher", e);
    }
  }

  /**
   * Runs the command as {@code run} would, and returns its wait status.
   *
   * @param setting {@code NAME=value}, or a name to unset
   */
  int run(boolean isQuiet, String setting, List<String> options) {
    try {
      orders.write(
          ((isQuiet ? "quiet" : "loud")
                  + '\0'
                  + setting
                  + '\0'
                  + String.join("\0", options)
                  + "\0\0")
              .getBytes(UTF_8));
      String answer = answers.readLine();
      if (answer == null) {
        throw new IOException("it has ended");
      }
      isInterrupted = !answer.endsWith(" 0");
      return Integer.parseInt(answer.substring(0, answer.indexOf(' ')));
    } catch (IOException e) {
      throw new Failure("cannot reach the launcher", e);
    }
  }

  /** Whether it has been told to end, as by Ctrl-C. */
  boolean isInterrupted() {
    return isInterrupted;
  }

  @Override
  public void close() {
    try (orders;
        answers) {
      orders.flush();
    } catch (IOException gone) {
      // It needs nothing more.
    }
  }
}
