package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Makes core files in a folder, and analyses them. */
record CoreFiles(Path folder) {
  /** gcore writes all that is reserved, which for a JVM is gigabytes. */
  private static final Map<String, String> SMALL =
      Map.of(
          "MALLOC_ARENA_MAX",
          "1",
          "JAVA_TOOL_OPTIONS",
          "-Xmx32m -XX:CompressedClassSpaceSize=16m -XX:ReservedCodeCacheSize=16m -XX:+UseSerialGC");

  private static final List<String> MAY_DUMP =
      List.of("sh", "-c", "ulimit -c unlimited; exec \"$@\"", "sh");

  /** Builds {@code samples/core} into a folder below this one, with flags for its library. */
  Path buildSample(String name, String... flags) throws Exception {
    String build = Product.CHECKOUT.resolve("it-tests/src/test/samples/core/build").toString();
    Product.Result built =
        Product.execute(folder, Map.of(), Product.join(List.of(build, name), List.of(flags)));
    assertEquals(0, built.status(), built.toString());
    return folder.resolve(name);
  }

  Product.Running start(Case program) throws Exception {
    return start(program.folder(), program.variables(), program.command());
  }

  static Product.Running start(Path in, Map<String, String> variables, List<String> command)
      throws Exception {
    Map<String, String> all = new HashMap<>(SMALL);
    all.putAll(variables);
    return Product.start(in, all, Product.join(AttachIT.INSPECTABLE, command));
  }

  /** Returns once it has printed a line. */
  Product.Running startReady(Map<String, String> variables, String... command) throws Exception {
    Product.Running program = start(folder, variables, Product.join(MAY_DUMP, List.of(command)));
    Product.await("it is ready", () -> !program.out().isEmpty() || !program.process().isAlive());
    return program;
  }

  /** The same once this many threads sleep in a futex. */
  Product.Running startStuck(int waiters, String... command) throws Exception {
    Product.Running program = startReady(Map.of(), command);
    awaitWaiters(program.process().pid(), waiters);
    return program;
  }

  static void awaitWaiters(long pid, int count) throws Exception {
    Product.await(
        count + " threads wait",
        () -> {
          try (Stream<Path> threads = Files.list(Path.of("/proc/" + pid + "/task"))) {
            int waiters = 0;
            for (Path thread : threads.toList()) {
              // A futex call with no time limit, on either processor.
              String call = Files.readString(thread.resolve("syscall"));
              waiters += call.matches("(?s)(202|98)( \\S+){3} 0x0 .*") ? 1 : 0;
            }
            return waiters >= count;
          }
        });
  }

  String byGcore(Product.Running program, String name) throws Exception {
    return byGcore(program.process().pid(), name);
  }

  String byGcore(long pid, String name) throws Exception {
    Product.Result gcore =
        Product.execute(folder, Map.of(), List.of("gcore", "-o", name, String.valueOf(pid)));
    assertEquals(0, gcore.status(), gcore.toString());
    Files.move(folder.resolve(name + "." + pid), folder.resolve(name));
    return name;
  }

  /** Skips the test on a machine that sends its cores elsewhere. */
  String byKernel(Product.Running program, boolean needsSignal) throws Exception {
    assumeTrue(
        Files.readString(Path.of("/proc/sys/kernel/core_pattern")).matches("core[^/]*"),
        "kernel.core_pattern leads out of the working folder");
    if (needsSignal) {
      Product.shell(folder, "kill -ABRT " + program.process().pid());
    }
    program.finish();
    try (Stream<Path> files = Files.list(folder)) {
      List<String> cores =
          files
              .map(file -> file.getFileName().toString())
              .filter(it -> it.startsWith("core"))
              .toList();
      assumeTrue(!cores.isEmpty(), "the hard limit allows no core");
      return cores.get(0);
    }
  }

  Scenarios.Outcome analyze(String... arguments) throws Exception {
    return report("analyze", arguments);
  }

  Scenarios.Outcome report(String command, String... arguments) throws Exception {
    Path json = folder.resolve("report.json");
    Files.deleteIfExists(json);
    Product.Result result =
        Product.execute(
            folder,
            Map.of(),
            Product.join(
                List.of(Product.LAUNCHER, command, "--json", json.toString()), List.of(arguments)));
    assertTrue(Files.exists(json), result.toString());
    return new Scenarios.Outcome(result, Product.json(json));
  }

  static void assertDeadlock(Scenarios.Outcome outcome) {
    assertEquals("deadlock", outcome.report().get("verdict").asText(), outcome.result().toString());
    assertEquals(66, outcome.result().status());
  }

  static void assertOnlyExplained(Scenarios.Outcome outcome) {
    assertEquals("clean", outcome.report().get("verdict").asText(), outcome.result().toString());
    assertEquals(0, outcome.result().status());
    assertFalse(outcome.report().get("explanations").isEmpty());
  }
}
