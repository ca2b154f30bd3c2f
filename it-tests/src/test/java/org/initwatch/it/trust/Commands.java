package org.initwatch.it.trust;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.initwatch.it.Product;

/** Runs third-party commands so that they cannot hang the build or disturb the machine. */
final class Commands {
  static final Path RESOURCES = Product.CHECKOUT.resolve("it-tests/src/test/resources/trust");

  // Given the chance, test suites set the clock, mount things and take real-time priorities.
  private static final List<String> WITHOUT_POWERS =
      List.of(
          "setpriv",
          "--bounding-set=-sys_admin,-sys_boot,-sys_module,-sys_nice,-sys_rawio,-sys_resource,-sys_time,-net_admin");

  private Commands() {}

  static Product.Result execute(Path folder, Duration limit, List<String> command)
      throws Exception {
    List<String> line = new ArrayList<>();
    if (System.getProperty("user.name").equals("root")) {
      line.addAll(WITHOUT_POWERS);
    }
    // In a session of its own, a test that signals its process group does not reach the build.
    // timeout leads the session, so the command leads it in neither kind of run.
    line.addAll(List.of("setsid", "timeout", "--signal=KILL", (limit.toSeconds() + 10) + "s"));
    // A child of the JVM inherits a blocked SIGQUIT.
    line.addAll(List.of("env", "--default-signal"));
    line.addAll(command);
    try (Product.Running running = Product.start(folder, Map.of("LC_ALL", "C.UTF-8"), line)) {
      Process process = running.process();
      process.getOutputStream().close();
      // Closing also ends the descendants that have left the process group, which timeout misses.
      boolean ended = process.waitFor(limit.toSeconds(), TimeUnit.SECONDS);
      return new Product.Result(ended ? process.exitValue() : -1, running.out(), running.err());
    }
  }

  /** Runs a step that builds or generates something, and returns its output. */
  static String prepare(Path folder, List<String> command) throws Exception {
    Product.Result result = execute(folder, Duration.ofHours(1), command);
    assertEquals(0, result.status(), () -> command + " failed with " + result);
    return result.out();
  }

  static Path emptied(Path folder) throws IOException {
    delete(folder);
    return Files.createDirectories(folder);
  }

  static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
