package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The small programs of {@code src/test/c}: {@code ./host PHASE NAME} runs one. */
final class Scenarios {
  private static Path built;

  /** What initwatch made of a scenario. */
  record Outcome(Product.Result result, JsonNode report) {
    JsonNode finding() {
      assertEquals(1, report.get("findings").size(), result.toString());
      return report.get("findings").get(0);
    }

    void assertClean() {
      assertEquals("clean", report.get("verdict").asText(), result.toString());
      assertEquals(new Product.Result(0, "", ""), result);
    }
  }

  private Scenarios() {}

  static synchronized Path folder() throws Exception {
    if (built == null) {
      Path out = Product.target("scenarios");
      Product.Result build =
          Product.build(
              Product.CHECKOUT, Map.of(), List.of("it-tests/src/test/c/build", out.toString()));
      assertEquals(0, build.status(), build.toString());
      built = out;
    }
    return built;
  }

  static Outcome run(Path scratch, String phase, String name, String... options) throws Exception {
    // Without --log a clean run writes none, and is quicker.
    Path json = scratch.resolve("report.json");
    List<String> launcher =
        Product.join(List.of(Product.LAUNCHER, "run", "--json", json.toString()), List.of(options));
    Product.Result result =
        Product.execute(
            folder(),
            Map.of(),
            Stream.of(
                    Product.loggingIn(scratch),
                    launcher,
                    List.of("--"),
                    Product.ONCE_WATCHED,
                    List.of("./host", phase, name))
                .flatMap(List::stream)
                .toList());
    return new Outcome(result, Product.json(json));
  }
}
