package org.initwatch.junit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs a command under initwatch, for a test to assert on.
 *
 * <pre>{@code
 * Initwatch.command("python3", "-c", "import torch").run().assertClean().assertStatus(0);
 * }</pre>
 *
 * The launcher is the system property {@code initwatch.launcher}, or {@code initwatch} on the PATH.
 */
public final class Initwatch {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(5);

  private final List<String> command;
  private final List<String> options = new ArrayList<>();
  private final ProcessBuilder builder = new ProcessBuilder();
  private String launcher = System.getProperty("initwatch.launcher", "initwatch");

  private Initwatch(List<String> command) {
    this.command = command;
    // What a test provokes on purpose does not belong in the job's summary.
    builder.environment().remove("GITHUB_STEP_SUMMARY");
    timeout(DEFAULT_TIMEOUT);
  }

  public static Initwatch command(String... command) {
    return new Initwatch(List.of(command));
  }

  public static Initwatch command(List<String> command) {
    return new Initwatch(List.copyOf(command));
  }

  public Initwatch launcher(Path file) {
    launcher = file.toAbsolutePath().toString();
    return this;
  }

  /** The command's working folder. */
  public Initwatch directory(Path folder) {
    builder.directory(folder.toFile());
    return this;
  }

  public Initwatch environment(String name, String value) {
    builder.environment().put(name, value);
    return this;
  }

  /** After this long the command is killed, with a stall as its finding. Default: five minutes. */
  public Initwatch timeout(Duration limit) {
    options.add("--timeout=" + limit.toMillis() + "ms");
    return this;
  }

  /** The findings that this file accepts do not fail an assertion. */
  public Initwatch baseline(Path file) {
    options.add("--baseline=" + file.toAbsolutePath());
    return this;
  }

  /** Keeps the log in this folder, for {@code initwatch analyze}, {@code libs} and the rest. */
  public Initwatch log(Path folder) {
    options.add("--log=" + folder.toAbsolutePath());
    return this;
  }

  /**
   * Runs the command, with an empty stdin, until it ends, deadlocks or reaches the time limit.
   *
   * @throws IOException if it could not be run or watched; the message has the cause
   */
  public WatchedRun run() throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("initwatch-junit");
    try {
      Path report = scratch.resolve("report.json");
      int status = execute(scratch, report);
      String err = read(scratch.resolve("err"));
      if (!Files.exists(report)) {
        throw new IOException("initwatch gave no verdict on " + command + ":\n" + err);
      }
      return WatchedRun.of(status, read(scratch.resolve("out")), err, read(report));
    } finally {
      try (Stream<Path> files = Files.walk(scratch)) {
        files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
      }
    }
  }

  private int execute(Path scratch, Path report) throws IOException, InterruptedException {
    // Of two equal options the later counts.
    List<String> line = new ArrayList<>(List.of(launcher, "run", "--fail-on=never"));
    line.addAll(List.of("--json=" + report, "--log=" + scratch.resolve("log")));
    line.addAll(options);
    line.add("--");
    line.addAll(command);
    builder
        .command(line)
        .redirectInput(new File("/dev/null"))
        .redirectOutput(scratch.resolve("out").toFile())
        .redirectError(scratch.resolve("err").toFile());
    Process process = start();
    try {
      return process.waitFor();
    } catch (InterruptedException e) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      throw e;
    }
  }

  private Process start() throws IOException {
    try {
      return builder.start();
    } catch (IOException e) {
      throw new IOException(
          e.getMessage()
              + ". Put initwatch on the PATH, or name it in the system property initwatch.launcher.",
          e);
    }
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
