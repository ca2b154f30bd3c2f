package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The scenarios on glibc 2.43 or later, where a join's futex no longer holds a thread's id. */
@Tag("trust")
class NewerGlibcIT {
  private static final Path FOLDER = Product.CHECKOUT.resolve("it-tests/target/newer-glibc");
  private static final String NAMESPACE = "unshare --user --map-root-user --pid --fork ";

  @TempDir Path scratch;

  @BeforeAll
  static void linkTheHostAgainstDebianTestingsGlibc() throws Exception {
    assumeTrue(
        Files.exists(Path.of("/usr/share/keyrings/debian-archive-keyring.gpg")),
        "this is not Debian");
    Product.Result build =
        Product.execute(
            Product.CHECKOUT,
            Map.of(),
            List.of(
                "it-tests/src/test/c/build-on-newer-glibc",
                FOLDER.toString(),
                Scenarios.folder().toString()));
    assertEquals(0, build.status(), build.toString());
  }

  @Test
  void aJoinInAPidNamespaceIsLeftAlone() throws Exception {
    assumeTrue(shell(NAMESPACE + "true").status() == 0, "namespaces are not allowed here");

    assertEquals(
        new Product.Result(0, "", ""),
        shell("$IW run -- " + NAMESPACE + "./host main joins_in_a_row"));
  }

  @Test
  void attachNamesARingOfJoins() throws Exception {
    Product.Result result =
        shell("./host main ring_of_joins & $IW attach --timeout 60 $!; kill -9 $!");

    assertContains(result.out(), "DEADLOCK lock-cycle", "3 threads");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "main, ring_of_joins, lock-cycle",
    "main, reader_against_writer, lock-cycle",
    "constructor, join_thread_that_loads_inside_glibc, loader-lock-cycle",
    "main, hook_calls_its_runtime, startup-hook-reentry",
    "main, reentry_under_a_home_made_lock, init-reentry",
    "main, child_asks_the_worker, fork-inherited",
    "exit, wait_for_nobody, no-releaser"
  })
  void aHangIsNamed(String phase, String name, String rule) throws Exception {
    Product.Result result =
        shell("$IW run --timeout 60 --log " + scratch + " ./host " + phase + " " + name);

    assertContains(result.err(), "DEADLOCK " + rule);
  }

  private static Product.Result shell(String script) throws Exception {
    return Product.shell(FOLDER, script);
  }
}
