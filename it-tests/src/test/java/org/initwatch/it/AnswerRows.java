package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.join;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The benchmark's rows for how soon an answer comes. */
final class AnswerRows {
  private final Path scratch;
  private final Pairs pairs;

  AnswerRows(Path scratch) {
    this.scratch = scratch;
    pairs = new Pairs(scratch);
  }

  void pythonStacks() throws Exception {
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
    List<String> python =
        join(AttachIT.INSPECTABLE, List.of(Benchmark.torch().get(0), "-c", program));
    try (Product.Running hung = Product.start(scratch, Map.of(), python)) {
      Product.await("the threads have started", () -> !hung.out().isEmpty());
      String pid = String.valueOf(hung.process().pid());
      List<String> blind = attachWithout("CPythonRuntime", pid);
      List<String> seeing = attachWithout("nothing", pid);
      pairs.ofWallTime(
          "attach to 50 threads of PyTorch, against one that cannot read Python",
          Pairs.USUAL,
          blind,
          seeing);
      List<String> spy = List.of(Python.spy().toString(), "dump", "--native", "--pid", pid);
      pairs.ofWallTime("the same, against py-spy dump --native", Pairs.USUAL, spy, seeing);
    }
  }

  /** With a copy of the product that does not know this runtime. */
  private List<String> attachWithout(String runtime, String pid) throws Exception {
    Path home = scratch.resolve("without-" + runtime);
    pairs.execute(List.of("cp", "-r", Product.HOME.toString(), home.toString()));
    try (FileSystem jar = FileSystems.newFileSystem(home.resolve("lib/analyzer.jar"))) {
      Path list = jar.getPath("META-INF/services/org.initwatch.runtime.KnownRuntime");
      Files.write(
          list, Files.readAllLines(list).stream().filter(line -> !line.endsWith(runtime)).toList());
    }
    pairs.execute(
        List.of(
            Product.CHECKOUT + "/dist/share-classes",
            home.toString(),
            System.getProperty("java.home") + "/bin/java",
            home + "/classes"));
    return List.of(home + "/bin/initwatch", "attach", pid);
  }

  void prove() throws Exception {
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

  void latency() throws Exception {
    for (List<String> host :
        List.of(
            Benchmark.host("main", "late_cycle"),
            Benchmark.host("constructor", "late_wait"),
            Benchmark.host("constructor", "late_spin"))) {
      List<Double> delays = new ArrayList<>();
      for (int i = 0; i < 5; i++) {
        Product.Result result =
            Product.execute(
                scratch, Map.of("TMPDIR", scratch.toString()), join(Benchmark.RUN, host));
        delays.add(System.currentTimeMillis() / 1000.0 - Double.parseDouble(result.out()));
      }
      System.out.printf(
          "%s, from the hang to the launcher's exit: median %.2f s, at most %.2f s%n",
          host.get(2), Pairs.median(delays), Collections.max(delays));
    }
  }

  void ranks() throws Exception {
    makeUp("SyntheticJob", "job", "1250");
    long start = System.nanoTime();
    Product.Result result = Product.shell(scratch, "/usr/bin/time -f %M $IW analyze job");
    System.out.printf(
        "10,000 ranks in 1,250 logs: %.1f s, %d MiB resident at most. The report begins:%n%s%n",
        (System.nanoTime() - start) / 1e9,
        Long.parseLong(result.err().lines().reduce("", (earlier, later) -> later)) / 1024,
        result.out().lines().limit(3).collect(Collectors.joining("\n")));
  }

  void core() throws Exception {
    CoreFiles cores = new CoreFiles(scratch);
    cores.buildSample("app");
    try (Product.Running hung = cores.startStuck(2, "app/office", "tensors=320", "cycle")) {
      slowly("gcore", "-o", "large", String.valueOf(hung.process().pid()));
      Files.move(scratch.resolve("large." + hung.process().pid()), scratch.resolve("large"));
    }
    slowly("gzip", "-1", "-k", "large");
    slowly("zstd", "-q", "large");
    for (String file : List.of("large", "large.zst", "large.gz")) {
      for (int i = 0; i < 3; i++) {
        // It is on the disk, and not in the page cache.
        slowly("dd", "of=" + file, "oflag=nocache", "conv=notrunc,fdatasync", "count=0");
        Product.Result result =
            Product.shell(scratch, "/usr/bin/time -qf '%e s, %M KiB' $IW analyze " + file);
        System.out.printf(
            "%s, %,d bytes: %s resident at most. %s%n",
            file,
            Files.size(scratch.resolve(file)),
            result.err().strip(),
            result.out().lines().findFirst().orElse(""));
      }
    }
  }

  private void slowly(String... command) throws Exception {
    try (Product.Running running = Product.start(scratch, Map.of(), List.of(command))) {
      assertTrue(running.process().waitFor(20, TimeUnit.MINUTES), "still running: " + command[0]);
      assertEquals(0, running.process().exitValue(), running.err());
    }
  }

  private void makeUp(String generator, String folder, String size) throws Exception {
    pairs.execute(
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

  void analyze() throws Exception {
    for (String events : List.of("1000000", "10000000")) {
      makeUp("SyntheticLog", events, events);
    }
    pairs.ofWallTime(
        "analyze 10 million events, against 1 million",
        3,
        List.of(LAUNCHER, "analyze", "--fail-on", "never", "1000000"),
        List.of(LAUNCHER, "analyze", "--fail-on", "never", "10000000"));
  }
}
