package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.join;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What watching costs. {@code ./benchmark [ROW...]} runs it; nothing here passes or fails. */
public final class Benchmark {
  private static final int PAIRS = Integer.getInteger("pairs", 11);
  private static final int CLOCK_TICKS = 100;

  private final Path scratch = Files.createTempDirectory("initwatch-benchmark");
  private final List<String> record = List.of(LAUNCHER, "record", "--log", scratch + "/log", "--");
  private final List<String> run = List.of(LAUNCHER, "run", "--");

  private interface Row {
    void measure() throws Exception;
  }

  private Benchmark() throws IOException {}

  public static void main(String[] arguments) throws Exception {
    Benchmark benchmark = new Benchmark();
    Map<String, Row> rows = new LinkedHashMap<>();
    rows.put("torch", benchmark::importTorch);
    rows.put("peers", benchmark::peers);
    rows.put("python", benchmark::pythonStacks);
    rows.put("maven", benchmark::maven);
    rows.put("start", benchmark::start);
    rows.put("mutex", benchmark::mutex);
    rows.put("processes", benchmark::processes);
    rows.put("idle", benchmark::idle);
    rows.put("latency", benchmark::latency);
    rows.put("prove", benchmark::prove);
    rows.put("analyze", benchmark::analyze);
    rows.put("ranks", benchmark::ranks);
    try {
      for (String name : arguments.length == 0 ? rows.keySet() : List.of(arguments)) {
        rows.getOrDefault(
                name,
                () -> System.out.println("no row " + name + "; the rows are " + rows.keySet()))
            .measure();
      }
    } finally {
      Product.execute(
          Product.CHECKOUT, Map.of(), List.of("rm", "-r", benchmark.scratch.toString()));
    }
  }

  private static List<String> torch() throws Exception {
    Case torch = Case.named("torch-import-livelock/fixed");
    torch.folder();
    return torch.command();
  }

  private void importTorch() throws Exception {
    wallRatio("import torch under record", 3 * PAIRS, torch(), join(record, torch()));
    wallRatio("import torch under run", 3 * PAIRS, torch(), join(run, torch()));
  }

  private void peers() throws Exception {
    String sanitizer = execute(List.of("gcc", "-print-file-name=libtsan.so")).strip();
    // ThreadSanitizer refuses the address ranges that new kernels randomise into.
    List<String> preloaded =
        List.of("setarch", "-R", "env", "LD_PRELOAD=" + sanitizer, "TSAN_OPTIONS=exitcode=0");
    for (List<String> peer : List.of(preloaded, List.of("valgrind", "-q", "--tool=helgrind"))) {
      String name =
          "import torch under " + (peer.equals(preloaded) ? "ThreadSanitizer" : "Helgrind");
      try {
        wallRatio(name, peer.equals(preloaded) ? 3 : 1, torch(), join(peer, torch()));
      } catch (IOException e) {
        System.out.println(name + ": does not run here (" + e.getMessage() + ")");
      }
    }
  }

  private void pythonStacks() throws Exception {
    String program =
        """
        import queue, threading, torch
        def descend(depth):
            return descend(depth - 1) if depth else queue.Queue().get()
        for _ in range(49):
            threading.Thread(target=descend, args=[20]).start()
        print(flush=True)
        descend(20)
        """;
    List<String> python = join(AttachIT.INSPECTABLE, List.of(torch().get(0), "-c", program));
    try (Product.Running hung = Product.start(scratch, Map.of(), python)) {
      Product.await("the threads have started", () -> !hung.out().isEmpty());
      String pid = String.valueOf(hung.process().pid());
      List<String> blind = attachWithout("CPythonRuntime", pid);
      List<String> seeing = attachWithout("nothing", pid);
      wallRatio(
          "attach to 50 threads of PyTorch, against one that cannot read Python",
          PAIRS,
          blind,
          seeing);
      List<String> spy = List.of(Python.spy().toString(), "dump", "--native", "--pid", pid);
      wallRatio("the same, against py-spy dump --native", PAIRS, spy, seeing);
    }
  }

  /** With a copy of the product that does not know this runtime. */
  private List<String> attachWithout(String runtime, String pid) throws Exception {
    Path home = scratch.resolve("without-" + runtime);
    execute(List.of("cp", "-r", Product.HOME.toString(), home.toString()));
    try (FileSystem jar = FileSystems.newFileSystem(home.resolve("lib/analyzer.jar"))) {
      Path list = jar.getPath("META-INF/services/org.initwatch.runtime.KnownRuntime");
      Files.write(
          list, Files.readAllLines(list).stream().filter(line -> !line.endsWith(runtime)).toList());
    }
    execute(
        List.of(
            Product.CHECKOUT + "/dist/share-classes",
            home.toString(),
            System.getProperty("java.home") + "/bin/java",
            home + "/classes"));
    return List.of(home + "/bin/initwatch", "attach", pid);
  }

  private void maven() throws Exception {
    List<String> validate =
        List.of("mvn", "-q", "-o", "-f", Product.CHECKOUT.toString(), "validate");
    wallRatio("mvn validate under record", PAIRS, validate, join(record, validate));
  }

  private void start() throws Exception {
    wallRatio(
        "run -- true, against java -version",
        PAIRS,
        List.of("java", "-version"),
        join(run, List.of("true")));
  }

  private void mutex() throws Exception {
    for (String scenario : List.of("lock_pairs", "lock_pairs_without_threads")) {
      List<String> host = host("main", scenario);
      ratio(
          scenario,
          "ns",
          PAIRS,
          () -> Double.parseDouble(execute(host)),
          () -> Double.parseDouble(execute(join(record, host))));
    }
  }

  private void processes() throws Exception {
    List<String> loop = List.of("bash", "-c", "for i in {1..1000}; do /bin/true; done");
    wallRatio("1,000 processes under record", PAIRS, loop, join(record, loop));
    execute(List.of("gcc", "-shared", "-nostdlib", "-xc", "/dev/null", "-o", "empty.so"));
    wallRatio(
        "1,000 processes with an empty library preloaded",
        PAIRS,
        loop,
        join(List.of("env", "LD_PRELOAD=" + scratch + "/empty.so"), loop));
  }

  private void idle() throws Exception {
    try (Product.Running idle =
        Product.start(
            scratch,
            Map.of("TMPDIR", scratch.toString()),
            join(run, host("main", "idle_threads")))) {
      Thread.sleep(10_000);
      Path watcher =
          Path.of(
              "/proc/"
                  + idle.process()
                      .children()
                      .filter(child -> child.info().command().orElse("").endsWith("java"))
                      .findFirst()
                      .orElseThrow()
                      .pid());
      long before = cpuTicks(watcher);
      Thread.sleep(30_000);
      double share = (cpuTicks(watcher) - before) / 30.0 / CLOCK_TICKS;
      String resident =
          Files.readAllLines(watcher.resolve("status")).stream()
              .filter(line -> line.startsWith("VmHWM"))
              .findFirst()
              .orElseThrow();
      System.out.printf(
          "watcher on 200 idle threads: %.2f %% of a core, %d MiB resident at most%n",
          100 * share, Long.parseLong(resident.replaceAll("\\D", "")) / 1024);
    }
  }

  private static long cpuTicks(Path process) throws IOException {
    String[] fields =
        Files.readString(process.resolve("stat")).replaceFirst(".*\\) ", "").split(" ", -1);
    return Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
  }

  private void prove() throws Exception {
    for (String name : List.of("orders-to-force/mutexes", "jvm-class-cycle-entries/call")) {
      Case small = Case.named(name);
      small.folder();
      List<Double> seconds = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        long start = System.nanoTime();
        Proof.of(scratch, small).assertForced();
        seconds.add((System.nanoTime() - start) / 1e9);
      }
      System.out.printf("prove %s: %.1f s at worst%n", name, Collections.max(seconds));
    }
  }

  private void latency() throws Exception {
    for (List<String> host :
        List.of(
            host("main", "late_cycle"),
            host("constructor", "late_wait"),
            host("constructor", "late_spin"))) {
      List<Double> delays = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        Product.Result result =
            Product.execute(scratch, Map.of("TMPDIR", scratch.toString()), join(run, host));
        delays.add(System.currentTimeMillis() / 1000.0 - Double.parseDouble(result.out()));
      }
      System.out.printf(
          "%s, from the hang to the launcher's exit: median %.2f s, at most %.2f s%n",
          host.get(2), median(delays), Collections.max(delays));
    }
  }

  private void ranks() throws Exception {
    makeUp("SyntheticJob", "job", "1250");
    long start = System.nanoTime();
    Product.Result result = Product.shell(scratch, "/usr/bin/time -f %M $IW analyze job");
    System.out.printf(
        "10,000 ranks in 1,250 logs: %.1f s, %d MiB resident at most. The report begins:%n%s%n",
        (System.nanoTime() - start) / 1e9,
        Long.parseLong(result.err().lines().reduce("", (earlier, later) -> later)) / 1024,
        result.out().lines().limit(3).collect(Collectors.joining("\n")));
  }

  private void makeUp(String generator, String folder, String size) throws Exception {
    execute(
        List.of(
            "java",
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "-cp",
            Product.HOME.resolve("lib/analyzer.jar")
                + ":"
                + Product.CHECKOUT.resolve("analyzer/target/test-classes"),
            "org.initwatch.store.queue." + generator,
            folder,
            size));
  }

  private void analyze() throws Exception {
    for (String events : List.of("1000000", "10000000")) {
      makeUp("SyntheticLog", events, events);
    }
    wallRatio(
        "analyze 10 million events, against 1 million",
        3,
        List.of(LAUNCHER, "analyze", "--fail-on", "never", "1000000"),
        List.of(LAUNCHER, "analyze", "--fail-on", "never", "10000000"));
  }

  private static List<String> host(String phase, String scenario) throws Exception {
    return List.of(Scenarios.folder() + "/host", phase, scenario);
  }

  private void wallRatio(String name, int pairs, List<String> plain, List<String> watched)
      throws Exception {
    ratio(name, "ms", pairs, () -> millis(plain), () -> millis(watched));
  }

  // The machine's speed drifts, so each ratio is of two neighbours, and they take turns to go
  // first.
  private static void ratio(
      String name, String unit, int pairs, Callable<Double> plain, Callable<Double> watched)
      throws Exception {
    List<Double> bases = new ArrayList<>();
    List<Double> others = new ArrayList<>();
    plain.call();
    for (int pair = 0; pair < pairs; pair++) {
      if (pair % 2 == 0) {
        bases.add(plain.call());
      }
      others.add(watched.call());
      if (pair % 2 == 1) {
        bases.add(plain.call());
      }
    }
    List<Double> ratios =
        IntStream.range(0, pairs)
            .mapToObj(pair -> others.get(pair) / bases.get(pair))
            .sorted()
            .toList();
    System.out.printf(
        "%s: %.3f times (quartiles %.3f to %.3f, %d pairs; %.1f against %.1f %s)%n",
        name,
        median(ratios),
        ratios.get(pairs / 4),
        ratios.get(3 * pairs / 4),
        pairs,
        median(others),
        median(bases),
        unit);
  }

  private static double median(List<Double> values) {
    return values.stream().sorted().toList().get(values.size() / 2);
  }

  private double millis(List<String> command) throws Exception {
    long start = System.nanoTime();
    execute(command);
    return (System.nanoTime() - start) / 1e6;
  }

  private String execute(List<String> command) throws Exception {
    try (Product.Running running = Product.start(scratch, Map.of(), command)) {
      if (!running.process().waitFor(15, TimeUnit.MINUTES) || running.process().exitValue() != 0) {
        throw new IOException(command + " failed: " + running.err().lines().findFirst().orElse(""));
      }
      return running.out();
    }
  }
}
