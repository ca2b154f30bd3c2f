package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.join;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The benchmark's rows for what watching costs a program that does not hang. */
final class CostRows {
  private static final int CLOCK_TICKS = 100;

  private final Path scratch;
  private final Pairs pairs;
  private final List<String> record;

  CostRows(Path scratch) {
    this.scratch = scratch;
    pairs = new Pairs(scratch);
    record = List.of(LAUNCHER, "record", "--log", scratch + "/log", "--");
  }

  void importTorch() throws Exception {
    pairs.ofWallTime(
        "import torch under record",
        3 * Pairs.USUAL,
        Benchmark.torch(),
        join(record, Benchmark.torch()));
    pairs.ofWallTime(
        "import torch under run",
        3 * Pairs.USUAL,
        Benchmark.torch(),
        join(Benchmark.RUN, Benchmark.torch()));
  }

  void peers() throws Exception {
    String sanitizer = pairs.execute(List.of("gcc", "-print-file-name=libtsan.so")).strip();
    // ThreadSanitizer refuses the address ranges that new kernels randomise into.
    List<String> preloaded =
        List.of("setarch", "-R", "env", "LD_PRELOAD=" + sanitizer, "TSAN_OPTIONS=exitcode=0");
    for (List<String> peer : List.of(preloaded, List.of("valgrind", "-q", "--tool=helgrind"))) {
      String name =
          "import torch under " + (peer.equals(preloaded) ? "ThreadSanitizer" : "Helgrind");
      try {
        pairs.ofWallTime(
            name, peer.equals(preloaded) ? 3 : 1, Benchmark.torch(), join(peer, Benchmark.torch()));
      } catch (IOException e) {
        System.out.println(name + ": does not run here (" + e.getMessage() + ")");
      }
    }
  }

  void maven() throws Exception {
    List<String> validate =
        List.of("mvn", "-q", "-o", "-f", Product.CHECKOUT.toString(), "validate");
    pairs.ofWallTime("mvn validate under record", Pairs.USUAL, validate, join(record, validate));
  }

  void start() throws Exception {
    pairs.ofWallTime(
        "run -- true, against java -version",
        Pairs.USUAL,
        List.of("java", "-version"),
        join(Benchmark.RUN, List.of("true")));
  }

  void mutex() throws Exception {
    for (String scenario :
        List.of(
            "lock_pairs",
            "lock_pairs_without_threads",
            "two_nested",
            "eight_nested",
            "read_lock")) {
      List<String> host = Benchmark.host("main", scenario);
      pairs.ofOwnTime(scenario, host, join(record, host));
    }
  }

  void monitor() throws Exception {
    for (String kind : List.of("synchronized", "ReentrantLock")) {
      List<String> loop = java("h2", "LockLoop", kind);
      pairs.ofOwnTime(kind, loop, join(record, loop));
    }
  }

  void h2() throws Exception {
    List<String> rows = java("h2", "MillionRows");
    pairs.ofWallTime("H2 under record", 7, rows, join(record, rows));
  }

  void spring() throws Exception {
    List<String> start = java("spring", "shop.Shop");
    pairs.ofWallTime("Spring Boot's start under record", Pairs.USUAL, start, join(record, start));
  }

  void spark() throws Exception {
    Path home = scratch.resolve("spark");
    SparkIT.install(home);
    List<String> job =
        List.of(
            "env",
            "SPARK_HOME=" + home,
            "SPARK_SCALA_VERSION=2.13",
            "SPARK_LOCAL_IP=127.0.0.1",
            "JAVA_HOME=" + System.getProperty("java.home"),
            home + "/bin/spark-submit",
            "--master=local[2]",
            "--conf=spark.ui.enabled=false",
            "--class=PriceJob",
            home + "/job.jar",
            "pass");
    pairs.ofWallTime("Spark's start under record", 7, job, join(record, job));
  }

  /** A program of the sample {@code measured}, with the jars of one of its profiles. */
  private List<String> java(String profile, String... arguments) throws Exception {
    Path built = Product.CHECKOUT.resolve("it-tests/target/measured");
    Samples.build(
        "measured",
        built,
        """
        for profile in h2 spring; do
          [ -d $profile ] || mvn -q -B -f "$SRC" -P$profile dependency:copy-dependencies \\
            -DoutputDirectory="$PWD/$profile"
        done
        javac -proc:none -cp 'spring/*' -d classes "$SRC"/*.java "$SRC"/shop/*.java
        """);
    String classPath = built + "/classes:" + built.resolve(profile) + "/*";
    return join(List.of("java", "-cp", classPath), List.of(arguments));
  }

  void processes() throws Exception {
    List<String> loop = List.of("bash", "-c", "for i in {1..1000}; do /bin/true; done");
    pairs.ofWallTime("1,000 processes under record", Pairs.USUAL, loop, join(record, loop));
    pairs.execute(List.of("gcc", "-shared", "-nostdlib", "-xc", "/dev/null", "-o", "empty.so"));
    pairs.ofWallTime(
        "1,000 processes with an empty library preloaded",
        Pairs.USUAL,
        loop,
        join(List.of("env", "LD_PRELOAD=" + scratch + "/empty.so"), loop));
  }

  void idle() throws Exception {
    idle("200 idle threads", Benchmark.host("main", "idle_threads"));
    idle("an idle JVM of 400 threads", java("h2", "IdlePool"));
  }

  private void idle(String name, List<String> command) throws Exception {
    try (Product.Running idle =
        Product.start(
            scratch, Map.of("TMPDIR", scratch.toString()), join(Benchmark.RUN, command))) {
      Thread.sleep(10_000);
      Path watcher =
          Path.of(
              "/proc/"
                  + idle.process()
                      .children()
                      .filter(child -> child.info().commandLine().orElse("").contains(" watch "))
                      .findFirst()
                      .orElseThrow()
                      .pid());
      double early = percentOfACore(watcher, 30);
      double later = percentOfACore(watcher, 60);
      String resident =
          Files.readAllLines(watcher.resolve("status")).stream()
              .filter(line -> line.startsWith("VmHWM"))
              .findFirst()
              .orElseThrow();
      System.out.printf(
          "watcher on %s: %.2f %% of a core in seconds 10 to 40, %.2f %% in the next 60, %d MiB resident at most%n",
          name, early, later, Long.parseLong(resident.replaceAll("\\D", "")) / 1024);
    }
  }

  private static double percentOfACore(Path process, int seconds) throws Exception {
    long before = cpuTicks(process);
    Thread.sleep(1_000L * seconds);
    return 100.0 * (cpuTicks(process) - before) / seconds / CLOCK_TICKS;
  }

  private static long cpuTicks(Path process) throws IOException {
    String[] fields =
        Files.readString(process.resolve("stat")).replaceFirst(".*\\) ", "").split(" ", -1);
    return Long.parseLong(fields[11]) + Long.parseLong(fields[12]);
  }
}
