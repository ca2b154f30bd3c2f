package org.initwatch.cli;

import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.event.Failure;
import org.initwatch.policy.ExitStatus;
import org.initwatch.policy.Options;
import org.initwatch.prove.Launcher;
import org.initwatch.prove.Prover;
import org.initwatch.report.text.Terminal;
import org.initwatch.watch.WatchedCommand;
import org.initwatch.watch.Watcher;
import org.jspecify.annotations.Nullable;

/**
 * The analyzer's entry point. The launcher handles {@code run}, {@code prove} and {@code record}
 * itself.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    PrintStream out = Terminal.output();
    PrintStream err = Terminal.errors();
    int status = execute(List.of(arguments), out, err);
    out.flush();
    if (NativeLibraries.anyFailedToLoad()) {
      System.exit(status);
    }
    // Everything is closed; Chronicle's and JNR's shutdown hooks would only take time.
    Runtime.getRuntime().halt(status);
  }

  // The launcher's own commands bypass picocli, whose start-up would add to every run.
  private static int execute(List<String> arguments, PrintStream out, PrintStream err) {
    if (arguments.size() >= 5 && arguments.get(0).equals("watch")) {
      return watch(arguments, err);
    }
    if (arguments.size() >= 5 && arguments.get(0).equals("conduct")) {
      return conduct(arguments, err);
    }
    if (arguments.size() == 2 && arguments.get(0).equals("check-option")) {
      return parse(arguments.subList(1, 2), err) == null ? ExitStatus.OWN_FAILURE : 0;
    }
    return Commands.execute(arguments.toArray(new String[0]), out, err);
  }

  private static @Nullable Options parse(List<String> settings, PrintStream err) {
    try {
      return Options.parse(settings);
    } catch (Failure e) {
      err.println("initwatch: " + e.getMessage());
      return null;
    }
  }

  // "conduct ORDERS ANSWERS COUNT KEY=VALUE... COMMAND...", with two descriptors and COUNT settings
  private static int conduct(List<String> arguments, PrintStream err) {
    try (Launcher launcher = new Launcher(arguments.get(1), arguments.get(2))) {
      int end = 4 + Integer.parseInt(arguments.get(3));
      return new Prover(
              launcher,
              Options.parse(arguments.subList(4, end)),
              arguments.subList(end, arguments.size()),
              err)
          .prove();
    } catch (RuntimeException | VirtualMachineError e) {
      complain(e, err);
      return ExitStatus.OWN_FAILURE;
    }
  }

  private static void complain(Throwable error, PrintStream err) {
    err.println(
        "initwatch: "
            + (error instanceof Failure ? error.getMessage() : Commands.internalError(error)));
  }

  // "watch FOLDER LAUNCHER COMMAND temporary|kept|silent KEY=VALUE..."
  private static int watch(List<String> arguments, PrintStream err) {
    List<String> settings = arguments.subList(5, arguments.size());
    Options options = parse(settings, err);
    if (options != null) {
      return watch(arguments, options, err);
    }
    // The command is running by now, and a baseline that is bad after all must not cost its
    // verdict.
    err.println("initwatch: this run is watched without a baseline, and writes none.");
    watch(
        arguments,
        Options.parse(
            settings.stream().filter(each -> !each.matches("(?s)(write-)?baseline=.*")).toList()),
        err);
    return ExitStatus.OWN_FAILURE;
  }

  private static int watch(List<String> arguments, Options options, PrintStream err) {
    try {
      return new Watcher(
              Path.of(arguments.get(1)),
              new WatchedCommand(
                  Integer.parseInt(arguments.get(2)), Integer.parseInt(arguments.get(3))),
              Watcher.Mode.valueOf(arguments.get(4).toUpperCase(Locale.ROOT)),
              options,
              err)
          .watch();
    } catch (RuntimeException | VirtualMachineError e) {
      complain(e, err);
      return 1; // The launcher then says that there is no verdict, and keeps the command's status.
    }
  }
}
