package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A JVM that is too old runs as it would, and every way in says once what is not read. */
@Tag("fleet")
class OldJdkIT {
  private static final String SELF_JOIN =
      """
      public class Old {
        public static void main(String[] arguments) throws Exception {
          System.out.println("ran");
          if (arguments.length > 0) Thread.currentThread().join();
        }
      }
      """;

  @TempDir Path folder;

  private static void assertSaysItOnce(int status, Product.Result result) {
    assertEquals(status, result.status(), result.toString());
    List<String> lines =
        (result.out() + result.err())
            .lines()
            .filter(line -> line.contains("not seen") || line.contains("agent is off"))
            .toList();
    assertEquals(1, lines.size(), result.toString());
    assertContains(lines.get(0), "Java's waits are not read before Java 17");
  }

  private Product.Result execute(String... command) throws Exception {
    return Product.execute(folder, Map.of(), List.of(command));
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(strings = {"8", "11"})
  void oneLineSaysThatJavasWaitsAreNotRead(String release) throws Exception {
    Path bin = Conda.install("jdk" + release, List.of("openjdk=" + release)).resolve("bin");
    String java = bin + "/java";
    Files.writeString(folder.resolve("Old.java"), SELF_JOIN);
    assertEquals(0, execute(bin + "/javac", "Old.java").status());

    assertSaysItOnce(0, execute(java, "-javaagent:" + JavaPrograms.AGENT, "Old"));
    assertSaysItOnce(0, Product.initwatch(folder, "run", java, "Old"));
    assertSaysItOnce(
        124, Product.initwatch(folder, "run", "--timeout=4s", "--log=log", java, "Old", "hang"));
    try (Product.Running jvm = Product.start(folder, Map.of(), List.of(java, "Old", "hang"))) {
      Product.await("it runs", () -> jvm.out().contains("ran"));
      assertSaysItOnce(0, Product.initwatch(folder, "attach", "" + jvm.process().pid()));
    }
  }
}
