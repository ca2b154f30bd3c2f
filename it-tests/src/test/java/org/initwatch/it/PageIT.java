package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The HTML page in headless Chromium, and the trace of the same run. */
class PageIT {
  private static final String ODD_NAME = "<img src=x><!--<script>&amp;{{script}}.so";
  private static final Pattern SEEN = Pattern.compile("data-seen=\"([^\"]+)\"");

  @TempDir static Path folder;
  private static JsonNode seen;

  @BeforeAll
  static void openTheLivelocksPage() throws Exception {
    Product.Result run =
        Product.execute(
            folder,
            Map.of("IW", Product.LAUNCHER, "DEMO", Product.HOME + "/lib/demo", "ODD", ODD_NAME),
            List.of(
                "bash",
                "-ec",
                """
                cp -R "$DEMO" demo && mv demo/libbinding.so "demo/$ODD"
                $IW run --log log --html page.html --trace trace.json -- \\
                    demo/app "demo/$ODD" '</script></pre><img src=y>'
                """));
    assertEquals(66, run.status(), run.toString());
    seen = visit(folder.resolve("page.html"));
  }

  // The visitor's script uses the page, and leaves what it saw in an attribute.
  private static JsonNode visit(Path page) throws Exception {
    Path visited = folder.resolve("visited.html");
    Files.writeString(
        visited,
        Files.readString(page)
            + "<script>"
            + Files.readString(Samples.SOURCES.resolve("visitor.js"))
            + "</script>");
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("chromium", "chromium"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--blink-settings=preferredColorScheme=0",
                "--window-size=1200,900",
                "--user-data-dir=" + folder.resolve("profile"),
                "--dump-dom",
                visited.toUri().toString()));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox"); // Chromium refuses to start as root without it.
    }
    Product.Result browser = Product.execute(folder, Map.of(), command);
    Matcher found = SEEN.matcher(browser.out());
    assertTrue(found.find(), browser.toString());
    return new ObjectMapper().readTree(Base64.getDecoder().decode(found.group(1)));
  }

  @Test
  void showsTheVerdictTheCycleAndTheFix() {
    assertContains(
        seen.get("finding").asText(), "init-reentry", "break the cycle here", "OMP_TOOL=disabled");
    assertEquals(5, seen.get("stepsInCycle").asInt());
    assertEquals(5, seen.get("arrowsInCycle").asInt());
    assertContains(seen.get("slowest").asText(), "liblapack.so constructor", "never finished");
  }

  @Test
  void namesStayTextAndNothingIsFetched() {
    assertContains(seen.get("finding").asText(), ODD_NAME);
    assertContains(seen.get("text").asText(), ODD_NAME);
    assertContains(seen.get("command").asText(), "</script></pre><img src=y>");
    assertEquals(0, seen.get("foreignElements").asInt());
  }

  @Test
  void theTimelineIsDrawnAndZooms() {
    assertTrue(seen.get("drawn").asBoolean());
    assertTrue(seen.get("zoomRedraws").asBoolean());
  }

  @Test
  void searchNarrowsStacksAndLibraries() {
    String found = seen.get("found").asText();
    assertContains(found, "blas_init in liblapack.so", "/liblapack.so");
    assertFalse(found.contains("libopenmp.so"), found);
  }

  @Test
  void itFollowsADarkSystemAndCanBeSwitchedToLight() {
    assertEquals(List.of("dark", "light"), Product.texts(seen.get("schemes")));
  }

  @Test
  void theTraceNestsEachStepOfTheCycleInTheOneBefore() throws Exception {
    JsonNode events = Product.json(folder.resolve("trace.json")).get("traceEvents");
    List<JsonNode> open =
        events.valueStream().filter(event -> event.at("/args/unfinished").asBoolean()).toList();
    assertEquals(
        List.of("dlopen", "constructor", "ompt_start", "dlopen", "constructor"),
        open.stream().map(event -> event.get("cat").asText()).toList());
    assertContains(open.get(0).get("name").asText(), ODD_NAME);
    for (int i = 1; i < open.size(); i++) {
      assertTrue(open.get(i).get("ts").asDouble() >= open.get(i - 1).get("ts").asDouble());
      assertEquals(endOf(open.get(i - 1)), endOf(open.get(i)), 0.001);
    }
    assertContains(events.findValuesAsText("name").toString(), "DEADLOCK init-reentry");
  }

  private static double endOf(JsonNode event) {
    return event.get("ts").asDouble() + event.get("dur").asDouble();
  }
}
