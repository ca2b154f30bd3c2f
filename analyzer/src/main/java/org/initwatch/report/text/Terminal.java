package org.initwatch.report.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** Standard output or standard error, which may be a terminal. */
public final class Terminal extends PrintStream {
  private final int descriptor;

  private Terminal(OutputStream bytes, int descriptor) {
    super(bytes, descriptor == 2, UTF_8);
    this.descriptor = descriptor;
  }

  /** Buffered: flush it before the end. */
  public static PrintStream output() {
    return new Terminal(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), 1);
  }

  public static PrintStream errors() {
    return new Terminal(new FileOutputStream(FileDescriptor.err), 2);
  }

  /** Whether a stream leads to a terminal that understands escape sequences. */
  public static boolean isInteractive(PrintStream stream) {
    String kind = System.getenv("TERM");
    if (!(stream instanceof Terminal terminal) || kind == null || kind.equals("dumb")) {
      return false;
    }
    // System.console() says nothing of standard error, and nothing at all when input is a pipe.
    try {
      String device =
          Files.readSymbolicLink(Path.of("/proc/self/fd/" + terminal.descriptor)).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException e) {
      return false;
    }
  }

  /** Prints a report, in colour if the stream and {@code NO_COLOR} allow it. */
  public static void show(PrintStream stream, String report) {
    boolean coloured =
        isInteractive(stream) && System.getenv().getOrDefault("NO_COLOR", "").isEmpty();
    stream.print(coloured ? Colours.paint(report) : report);
  }
}
