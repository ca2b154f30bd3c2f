package org.initwatch.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.initwatch.it.Product.CHECKOUT;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * The emulated machine of {@code it-tests/arm}, which runs the tests' commands under {@code -Parm}.
 * It has the checkout at the same path, boots at its first use, and ends with this JVM.
 */
final class ArmMachine {
  static final boolean IS_USED = Boolean.getBoolean("arm");
  static final Path HOME = Path.of("/opt/initwatch");

  private static final Path SCRIPTS = CHECKOUT.resolve("it-tests/arm");
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final ThreadLocal<ArmMachine> BOOTED = new ThreadLocal<>();
  private static String sysroot;

  private final Map<Integer, Command> commands = new ConcurrentHashMap<>();
  private final AtomicInteger lastId = new AtomicInteger();
  private final PrintStream requests;
  private volatile boolean hasStopped;

  private ArmMachine() throws IOException {
    String archive =
        "initwatch-" + System.getProperty("initwatch.version") + "-linux-aarch64.tar.gz";
    Process machine =
        machine("--limit", "14400", SCRIPTS + "/serve", "analyzer/target/" + archive).start();
    requests = new PrintStream(machine.getOutputStream(), true, UTF_8);
    Command server = new Command();
    commands.put(0, server);
    Thread listener = new Thread(() -> listen(machine.inputReader(UTF_8)), "arm machine");
    listener.setDaemon(true);
    listener.start();
    server.pid();
  }

  /** Tests that run at once have a machine each. */
  static ArmMachine get() throws IOException {
    if (BOOTED.get() == null) {
      BOOTED.set(new ArmMachine());
    }
    return BOOTED.get();
  }

  /** The variables under which a build script makes programs for it. */
  static synchronized Map<String, String> crossCompilers() throws Exception {
    if (sysroot == null) {
      Process query = machine("--sysroot").start();
      String printed = new String(query.getInputStream().readAllBytes(), UTF_8).strip();
      assertEquals(0, query.waitFor(), printed);
      sysroot = printed;
    }
    return Map.of(
        "ARM_SYSROOT",
        sysroot,
        "PYTHON_CONFIG",
        "python3-config",
        "PATH",
        SCRIPTS + "/compilers:" + System.getenv("PATH"));
  }

  private static ProcessBuilder machine(String... arguments) {
    Stream<String> options =
        Stream.of("pages", "suite", "cpus")
            .filter(name -> !System.getProperty("arm." + name, "").isEmpty())
            .flatMap(name -> Stream.of("--" + name, System.getProperty("arm." + name)));
    List<String> command = Stream.concat(Stream.of(SCRIPTS + "/machine"), options).toList();
    return new ProcessBuilder(Product.join(command, List.of(arguments)))
        .directory(CHECKOUT.toFile())
        .redirectErrorStream(!arguments[0].equals("--sysroot"));
  }

  Process start(Path folder, Map<String, String> variables, List<String> words, Path out, Path err)
      throws IOException {
    int id = lastId.incrementAndGet();
    Command command = new Command();
    commands.put(id, command);
    if (hasStopped) {
      throw new IOException("the emulated machine has stopped");
    }
    requests.println(
        JSON.writeValueAsString(
            Map.of(
                "id",
                id,
                "command",
                words,
                "variables",
                variables,
                "folder",
                folder.toString(),
                "out",
                out.toString(),
                "err",
                err.toString())));
    return command;
  }

  private void listen(BufferedReader answers) {
    try {
      answers.lines().forEach(this::take);
    } finally {
      hasStopped = true;
      IOException stopped = new IOException("the emulated machine has stopped");
      for (Command command : commands.values()) {
        command.pid.completeExceptionally(stopped);
        command.status.completeExceptionally(stopped);
      }
    }
  }

  private void take(String line) {
    if (!line.startsWith("{")) {
      System.err.println(line);
      return;
    }
    try {
      JsonNode answer = JSON.readTree(line);
      Command command = commands.get(answer.get("id").asInt());
      if (answer.has("pid")) {
        command.pid.complete(answer.get("pid").asInt());
      } else {
        command.status.complete(answer.get("status").asInt());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A process in the machine. It has no input, and ending it ends its descendants. */
  private final class Command extends Process {
    final CompletableFuture<Integer> pid = new CompletableFuture<>();
    final CompletableFuture<Integer> status = new CompletableFuture<>();

    @Override
    public long pid() {
      return pid.join();
    }

    @Override
    public int waitFor() throws InterruptedException {
      try {
        return status.get();
      } catch (ExecutionException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public int exitValue() {
      if (!status.isDone()) {
        throw new IllegalThreadStateException("it is still running");
      }
      return status.join();
    }

    @Override
    public void destroy() {
      if (pid() != 0) {
        requests.println("{\"end\": " + pid() + "}");
      }
    }

    @Override
    public Stream<ProcessHandle> descendants() {
      return Stream.empty();
    }

    @Override
    public OutputStream getOutputStream() {
      return OutputStream.nullOutputStream();
    }

    @Override
    public InputStream getInputStream() {
      return InputStream.nullInputStream();
    }

    @Override
    public InputStream getErrorStream() {
      return InputStream.nullInputStream();
    }
  }
}
