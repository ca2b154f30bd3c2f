package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs {@code src/test/faults/steps.c}, which prints "done" and exits 7 unless it deadlocks. */
record Steps(Path scratch) {
  private static final Path BUILT = Product.CHECKOUT.resolve("it-tests/target/faults");
  private static boolean isBuilt;

  static synchronized String program() throws Exception {
    if (!isBuilt) {
      Product.Result build =
          Product.execute(
              Product.CHECKOUT,
              Map.of(),
              List.of("it-tests/src/test/faults/build", BUILT.toString()));
      assertEquals(0, build.status(), build.toString());
      isBuilt = true;
    }
    return BUILT.resolve("steps").toString();
  }

  /** In the script, {@code $IW} is the launcher, and {@code $TMPDIR} the empty folder tmp. */
  Product.Running start(String script) throws Exception {
    String temporary = Files.createDirectories(scratch.resolve("tmp")).toString();
    return Product.start(
        scratch,
        Map.of("IW", LAUNCHER, "STEPS", program(), "TMPDIR", temporary),
        List.of("bash", "-c", script));
  }

  Product.Result shell(String script) throws Exception {
    try (Product.Running running = start(script)) {
      return finish(running);
    }
  }

  /** Returns when the program is at its step "wait", and the watcher has begun the log. */
  Product.Running startWatched(String options, String steps) throws Exception {
    Product.Running running = start("exec $IW run --log log " + options + " -- $STEPS " + steps);
    Product.await(
        "the run is under way",
        () ->
            running.out().contains("waiting")
                && files("log").stream().anyMatch(file -> file.toString().endsWith(".cq4")));
    return running;
  }

  /** Lets the program go on from "wait", to its end. */
  static Product.Result finish(Product.Running running) throws Exception {
    running.process().getOutputStream().close();
    return running.finish();
  }

  static ProcessHandle child(Product.Running running, String program) throws Exception {
    Supplier<Optional<ProcessHandle>> search =
        () ->
            running
                .process()
                .children()
                .filter(child -> child.info().command().orElse("").endsWith("/" + program))
                .findFirst();
    Product.await(program + " has started", () -> search.get().isPresent());
    return search.get().orElseThrow();
  }

  List<Path> files(String folder) throws IOException {
    try (Stream<Path> files = Files.walk(scratch.resolve(folder))) {
      return files.skip(1).toList();
    }
  }

  /** The program gave its own output and status, and initwatch said this and showed no trace. */
  static void assertUnharmed(Product.Result result, String... warnings) {
    assertEquals(7, result.status(), result.toString());
    assertTrue(result.out().endsWith("done\n"), result.toString());
    assertContains(result.err(), warnings);
    assertTrue(
        result.err().lines().allMatch(line -> line.startsWith("initwatch: ")), result.toString());
  }

  static void assertDeadlock(Product.Result result) {
    assertEquals(66, result.status(), result.toString());
    assertContains(
        result.out() + result.err(), "DEADLOCK lock-cycle", "mutex first", "mutex second");
  }
}
