package org.initwatch.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipFile;
import org.initwatch.agent.start.Installation;

/** For {@code java -jar}: the commands that need no shim, from the installation in the jar. */
public final class CommandLine {
  private static final int OWN_FAILURE = 125;
  private static final List<String> COMMANDS =
      List.of("analyze", "attach", "timeline", "libs", "diff", "explain", "--version");

  private CommandLine() {}

  public static void main(String[] arguments) throws InterruptedException {
    String usage =
        "the agent's jar has the commands "
            + String.join(", ", COMMANDS)
            + ". To watch a JVM, give it the jar as -javaagent.";
    if (List.of(arguments).equals(List.of("--help"))) {
      System.out.println("initwatch: " + usage);
      return;
    }
    if (arguments.length == 0 || !COMMANDS.contains(arguments[0])) {
      fail(usage);
    }
    try {
      System.exit(launch(List.of(arguments)));
    } catch (IOException | IllegalStateException e) {
      fail(String.valueOf(e.getMessage()));
    }
  }

  private static int launch(List<String> arguments) throws IOException, InterruptedException {
    Installation installation = Installation.inNewFolder();
    // A hook, because Ctrl-C would skip a finally block.
    Runtime.getRuntime().addShutdownHook(new Thread(installation::remove));
    try (ZipFile jar = new ZipFile(System.getProperty("java.class.path"))) {
      installation.unpack(jar);
    }
    Files.createSymbolicLink(
        Path.of(installation.path(Installation.JDK)), Path.of(System.getProperty("java.home")));
    List<String> command = new ArrayList<>(arguments);
    command.add(0, installation.path(Installation.LAUNCHER));
    return new ProcessBuilder(command).inheritIO().start().waitFor();
  }

  private static void fail(String cause) {
    System.err.println("initwatch: " + cause);
    System.exit(OWN_FAILURE);
  }
}
