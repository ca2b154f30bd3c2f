package org.initwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import org.initwatch.event.Failure;
import org.initwatch.report.Options;
import org.initwatch.report.Reports;
import org.initwatch.watch.Watcher;

/** The analyzer's entry point. The launcher handles {@code run} and {@code record} itself. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    PrintStream out =
        new PrintStream(
            new java.io.BufferedOutputStream(new FileOutputStream(FileDescriptor.out)),
            false,
            UTF_8);
    PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);
    int status =
        arguments.length >= 4 && arguments[0].equals("watch")
            ? watch(List.of(arguments), err)
            : Commands.execute(arguments, out, err);
    out.flush();
    // Everything is closed; Chronicle's and JNR's shutdown hooks would only take time.
    Runtime.getRuntime().halt(status);
  }

  // "watch FOLDER LAUNCHER temporary|kept KEY=VALUE...", from the launcher. It bypasses picocli,
  // whose start-up would add to every run.
  private static int watch(List<String> arguments, PrintStream err) {
    Options options;
    try {
      options = Options.parse(arguments.subList(4, arguments.size()));
    } catch (Failure e) {
      err.println("initwatch: " + e.getMessage());
      return Reports.EXIT_OWN_FAILURE;
    }
    try {
      return new Watcher(
              Path.of(arguments.get(1)),
              Integer.parseInt(arguments.get(2)),
              arguments.get(3).equals("temporary"),
              options,
              err)
          .watch();
    } catch (RuntimeException | VirtualMachineError e) {
      err.println(
          "initwatch: " + (e instanceof Failure ? e.getMessage() : Commands.internalError(e)));
      return 1; // The launcher then says that there is no verdict, and keeps the command's status.
    }
  }
}
