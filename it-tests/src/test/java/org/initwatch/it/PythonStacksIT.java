package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What {@code attach} reads of Python's threads, against what Python itself says. */
class PythonStacksIT {
  private static final Pattern FRAME = Pattern.compile("  File \"(.*)\", line (\\d+) in (.*)");

  @TempDir Path scratch;

  static List<Python> pythons() {
    return Python.all();
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void framesEqualThoseOfFaulthandler(Python python) throws Exception {
    JsonNode threads = survey(python, "frames");

    assertEquals(dumped(), stacksOf(threads));
    assertEquals(8, dumped().size());
    assertContains(
        named(threads, "through_c")
            .toString()
            .replaceAll("\\{\"library\":\"[^\"]*libffi[^}]*},|\"offset\":\\d+,", ""),
        "libnative.so\",\"function\":\"call_back\"},{\"module\":\"stacks.py\",\"function\":\"<lambda>\"");
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void queuesEventsAndFuturesAreNamed(Python python) throws Exception {
    JsonNode threads = survey(python, "waits");

    assertEquals(dumped(), stacksOf(threads));
    Map.of(
            "MainThread", "waits for Event never",
            "consumer", "waits for an item from queue jobs",
            "producer", "waits for room in queue full",
            "closer", "waits for task_done on queue full",
            "guest", "waits for Semaphore slots",
            "patient", "waits for Event never, with a time limit",
            "client", "waits for the result of future future",
            "watcher", "waits for Condition ready",
            "simple", "waits for an item from a queue",
            "pool_0", "waits for work for its pool")
        .forEach((name, doing) -> assertEquals(doing, named(threads, name).get("doing").asText()));
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void theHolderOfTheGilIsNamedWhereverItIs(Python python) throws Exception {
    assumeFalse(python.isFreeThreaded());
    for (String scenario : List.of("sleeping_holder", "spinning_holder")) {
      JsonNode threads = survey(python, scenario);

      assertEquals(dumped(), stacksOf(threads));
      assertContains(named(threads, "holder").get("doing").asText(), "and holds the GIL");
      assertEquals(
          "waits for the GIL, which \"holder\" holds",
          named(threads, "MainThread").get("doing").asText());
    }
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void aSubinterpretersFramesStandAboveThoseOfItsCaller(Python python) throws Exception {
    List<String> functions =
        named(survey(python, "subinterpreter"), "host")
            .get("stack")
            .valueStream()
            .filter(frame -> frame.has("module"))
            .map(frame -> frame.get("function").asText())
            .toList();

    assertEquals(List.of("inside", "<module>", "<lambda>", "run"), functions.subList(0, 4));
  }

  @ParameterizedTest
  @MethodSource("pythons")
  void theTableOfLayoutsAgreesWithTheHeaders(Python python) throws Exception {
    String script =
        """
        set -e
        headers=$($PYTHON -c 'import sysconfig; print(sysconfig.get_path("include"))')
        gcc -I$headers -I$headers/internal -I$headers/internal/mimalloc $SOURCE -o layout
        $PYTHON -c 'import sys; print("%d.%d%s" % (*sys.version_info[:2], sys.abiflags))'
        ./layout
        """;
    Product.Result printed =
        Product.execute(
            scratch,
            Map.of("PYTHON", python.executable(), "SOURCE", Python.SOURCES + "/layout.c"),
            List.of("sh", "-c", script));
    assertEquals(0, printed.status(), printed.toString());

    List<String> table =
        Files.readAllLines(Product.CHECKOUT.resolve("native-shim/src/runtimes/python_layouts.def"));
    String heading =
        table.stream().filter(line -> line.contains(" 3.9 ")).findFirst().orElseThrow();
    int column =
        List.of(heading.split(" +")).indexOf(printed.out().lines().findFirst().orElseThrow());
    assertEquals(
        printed.out().lines().skip(1).sorted().toList(),
        table.stream()
            .filter(line -> line.startsWith("FIELD("))
            .map(line -> line.substring("FIELD(".length(), line.length() - 1).split(", *"))
            .filter(cells -> !cells[column].equals("NO"))
            .map(cells -> cells[0] + " " + cells[column])
            .sorted()
            .toList());
  }

  private JsonNode survey(Python python, String scenario) throws Exception {
    Path dump = Files.writeString(scratch.resolve("dump"), "");
    List<String> command = List.of(python.executable(), "stacks.py", scenario, dump.toString());
    try (Product.Running hung =
        Product.start(Python.folder(), Map.of(), Product.join(AttachIT.INSPECTABLE, command))) {
      Product.await("faulthandler writes", () -> Files.size(dump) > 0 || !hung.process().isAlive());
      Product.Result result =
          Product.initwatch(
              scratch, "attach", "--timeout", "1", "--json", "json", "" + hung.process().pid());
      assertEquals(124, result.status(), result + hung.err());
      return Product.json(scratch.resolve("json")).at("/findings/0/threads");
    }
  }

  private static JsonNode named(JsonNode threads, String name) {
    return threads
        .valueStream()
        .filter(thread -> thread.get("name").asText().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError(name + " is not in " + threads));
  }

  private List<String> dumped() throws IOException {
    return Stream.of(Files.readString(scratch.resolve("dump")).split("\n\n"))
        .map(
            thread ->
                FRAME
                    .matcher(thread)
                    .results()
                    .map(
                        frame ->
                            frame.group(3) + " " + frame.group(1) + ":" + frame.group(2) + "\n")
                    .collect(Collectors.joining()))
        .filter(stack -> !stack.isEmpty())
        .sorted()
        .toList();
  }

  private static List<String> stacksOf(JsonNode threads) {
    return threads
        .valueStream()
        .map(
            thread ->
                thread
                    .get("stack")
                    .valueStream()
                    .filter(frame -> frame.has("module"))
                    .map(
                        frame ->
                            escaped(frame.get("function").asText())
                                + " "
                                + frame.get("file").asText()
                                + ":"
                                + frame.path("line").asInt()
                                + "\n")
                    .collect(Collectors.joining()))
        .filter(stack -> !stack.isEmpty())
        .sorted()
        .toList();
  }

  private static String escaped(String name) {
    return name.chars()
        .mapToObj(
            letter ->
                letter < 0x80
                    ? Character.toString(letter)
                    : (letter < 0x100 ? "\\x%02x" : "\\u%04x").formatted(letter))
        .collect(Collectors.joining());
  }
}
