package org.initwatch.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The built product, and a way to run things with a time limit. */
public final class Product {
  public static final Path CHECKOUT =
      Path.of(System.getProperty("initwatch.checkout", "..")).toAbsolutePath().normalize();
  private static final Path BUILT = CHECKOUT.resolve("analyzer/target/initwatch");

  /** On the machine under test, which under {@code -Parm} is the {@link ArmMachine}. */
  static final Path HOME = ArmMachine.IS_USED ? ArmMachine.HOME : BUILT;

  public static final String LAUNCHER = HOME.resolve("bin/initwatch").toString();
  static final String LAUNCHER_HERE = BUILT.resolve("bin/initwatch").toString();

  /** Words to put before a program that has to be watched while it runs, however briefly. */
  static final List<String> ONCE_WATCHED =
      ArmMachine.IS_USED ? List.of(CHECKOUT + "/it-tests/arm/after-watcher") : List.of();

  private static final Duration LIMIT = Duration.ofMinutes(ArmMachine.IS_USED ? 10 : 2);

  /** A status of 128 plus n is death by signal n. */
  public record Result(int status, String out, String err) {
    @Override
    public String toString() {
      return "status " + status + "\n--- stdout\n" + out + "--- stderr\n" + err;
    }
  }

  /** A process whose output goes to files. Closing it ends it and its descendants. */
  public record Running(Process process, Path outFile, Path errFile) implements AutoCloseable {
    public String out() throws IOException {
      return new String(Files.readAllBytes(outFile), UTF_8);
    }

    public String err() throws IOException {
      return new String(Files.readAllBytes(errFile), UTF_8);
    }

    Result finish() throws Exception {
      assertTrue(
          process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS), "still running:\n" + out() + err());
      return new Result(process.exitValue(), out(), err());
    }

    @Override
    public void close() throws IOException {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
      Files.delete(outFile);
      Files.delete(errFile);
    }
  }

  private Product() {}

  static Result initwatch(Path folder, String... arguments) throws Exception {
    return execute(folder, Map.of(), join(List.of(LAUNCHER), List.of(arguments)));
  }

  /** Runs a shell script, in which {@code $IW} is the launcher. */
  static Result shell(Path folder, String script) throws Exception {
    return execute(folder, Map.of("IW", LAUNCHER), List.of("bash", "-c", script));
  }

  static Result execute(Path folder, Map<String, String> variables, List<String> command)
      throws Exception {
    return outcomeOf(start(folder, variables, command));
  }

  /** The same on this machine, whichever is under test. */
  static Result executeHere(Path folder, Map<String, String> variables, List<String> command)
      throws Exception {
    return outcomeOf(startHere(folder, variables, command));
  }

  /** Runs a script that compiles programs for the machine under test. */
  static Result build(Path folder, Map<String, String> variables, List<String> command)
      throws Exception {
    Map<String, String> all = new HashMap<>(variables);
    if (ArmMachine.IS_USED) {
      all.putAll(ArmMachine.crossCompilers());
    }
    return executeHere(folder, all, command);
  }

  /** Words to put before the launcher, so that it leaves its logs in a folder. */
  static List<String> loggingIn(Path folder) {
    return join(
        List.of("env", "TMPDIR=" + folder),
        ArmMachine.IS_USED ? List.of(CHECKOUT + "/it-tests/arm/own-tmpdir") : List.of());
  }

  /** A folder for what is built for the machine under test. */
  static Path target(String name) {
    return CHECKOUT
        .resolve(ArmMachine.IS_USED ? "it-tests/target/arm" : "it-tests/target")
        .resolve(name);
  }

  private static Result outcomeOf(Running started) throws Exception {
    try (Running running = started) {
      running.process().getOutputStream().close();
      return running.finish();
    }
  }

  public static Running start(Path folder, Map<String, String> variables, List<String> command)
      throws IOException {
    if (!ArmMachine.IS_USED) {
      return startHere(folder, variables, command);
    }
    Path out = outputFile(".out");
    Path err = outputFile(".err");
    return new Running(ArmMachine.get().start(folder, variables, command, out, err), out, err);
  }

  private static Path outputFile(String ending) throws IOException {
    return Files.createTempFile("initwatch-test", ending);
  }

  private static Running startHere(Path folder, Map<String, String> variables, List<String> command)
      throws IOException {
    Path out = outputFile(".out");
    Path err = outputFile(".err");
    // ProcessBuilder would look for it on this JVM's own PATH.
    String program =
        command.get(0).equals("java")
            ? System.getProperty("java.home") + "/bin/java"
            : command.get(0);
    ProcessBuilder builder =
        new ProcessBuilder(join(List.of(program), command.subList(1, command.size())))
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("GITHUB_"));
    // So that "java" and "javac" are those of the JDK under test.
    builder
        .environment()
        .merge("PATH", System.getProperty("java.home") + "/bin", (path, jdk) -> jdk + ":" + path);
    builder.environment().putAll(variables);
    return new Running(builder.start(), out, err);
  }

  static void await(String what, Callable<Boolean> condition) throws Exception {
    long start = System.nanoTime();
    while (!condition.call()) {
      assertTrue(System.nanoTime() - start < LIMIT.toNanos(), "gave up waiting until " + what);
      Thread.sleep(20);
    }
  }

  public static JsonNode json(Path file) throws IOException {
    return new ObjectMapper().readTree(file.toFile());
  }

  static List<String> texts(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }

  public static void assertContains(String text, String... parts) {
    for (String part : parts) {
      assertTrue(text.contains(part), "\"" + part + "\" is missing from:\n" + text);
    }
  }

  public static List<String> join(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
