package org.initwatch.it;

import static org.initwatch.it.Product.CHECKOUT;
import static org.initwatch.it.Product.LAUNCHER;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The programs in {@code src/test/jvm}, built once for the JDK under test. */
final class JavaPrograms {
  static final int RELEASE = Runtime.version().feature();
  static final Path SOURCES = CHECKOUT.resolve("it-tests/src/test/jvm");
  static final String AGENT = Product.HOME.resolve("lib/initwatch-agent.jar").toString();

  private static final Path BUILT = Product.target("jvm-" + RELEASE);
  private static boolean built;

  /** What a run printed, and its JSON report. Its log is in the folder {@code log}. */
  record Watched(Product.Result result, JsonNode report) {
    void assertVerdict(String verdict) {
      assertEquals(verdict, report.get("verdict").asText(), result.toString());
    }

    JsonNode finding() {
      return report.get("findings").get(0);
    }
  }

  private JavaPrograms() {}

  /**
   * The command for a scenario such as {@code Hangs.monitors}, after some JVM options. If this JDK
   * is too old for it, the test is skipped.
   */
  static List<String> command(String scenario, String... options) throws Exception {
    int needed = scenario.startsWith("Panama") ? 22 : scenario.startsWith("Virtual") ? 21 : 17;
    assumeTrue(RELEASE >= needed, "it needs JDK " + needed);
    List<String> command = new ArrayList<>(List.of("java"));
    command.addAll(List.of(options));
    command.addAll(
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-Djava.library.path=" + folder(),
            "-cp",
            folder().toString(),
            "Main",
            scenario));
    return command;
  }

  static Watched watch(Path scratch, List<String> command, String... options) throws Exception {
    Product.Result result = Product.execute(scratch, Map.of(), watching(command, options));
    return new Watched(result, Product.json(scratch.resolve("report.json")));
  }

  static List<String> watching(List<String> command, String... options) {
    List<String> run =
        List.of(LAUNCHER, "run", "--fail-on=hazard", "--log=log", "--json=report.json");
    return Product.join(Product.join(run, List.of(options)), Product.join(List.of("--"), command));
  }

  /** The jars of the tests' own dependencies whose paths have one of these parts. */
  static String jars(String... parts) {
    return String.join(
        ":",
        Stream.of(System.getProperty("java.class.path").split(":"))
            .filter(jar -> Stream.of(parts).anyMatch(jar::contains))
            .toList());
  }

  static synchronized Path folder() throws Exception {
    if (!built) {
      Files.createDirectories(BUILT);
      String sources =
          "libraries/*.java java17/*.java"
              + (RELEASE >= 21 ? " java21/*.java" : "")
              + (RELEASE >= 22 ? " java22/*.java" : "");
      String script =
          """
          javac -proc:none -cp "$JARS" -d "$OUT" %s &&
          javac -d "$OUT/packaged" packaged/shapes/*.java &&
          jar cf "$OUT/shapes.jar" -C "$OUT/packaged" . &&
          echo 'Premain-Class: EmptyAgent' >"$OUT/manifest" &&
          jar cfm "$OUT/empty-agent.jar" "$OUT/manifest" -C "$OUT" EmptyAgent.class &&
          rm "$OUT/EmptyAgent.class" &&
          for name in upcall pair channels cycles gates; do
            gcc -g -O1 -shared -fPIC -I"$JDK/include" -I"$JDK/include/linux" \
              native/$name.c -o "$OUT/lib$name.so" || exit
          done
          """
              .formatted(sources);
      Map<String, String> variables =
          Map.of(
              "JARS", jars("netty", "bytedeco", "mockito"),
              "OUT", BUILT.toString(),
              "JDK", System.getProperty("java.home"));
      Product.Result build = Product.build(SOURCES, variables, List.of("sh", "-c", script));
      assertEquals(0, build.status(), build.toString());
      built = true;
    }
    return BUILT;
  }
}
