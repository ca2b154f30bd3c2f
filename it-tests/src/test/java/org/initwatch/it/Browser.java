package org.initwatch.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One tab of headless Chromium, worked through the DevTools protocol with real input events. */
final class Browser {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LIMIT_SECONDS = 120;

  record Point(double x, double y) {}

  private final Process process;
  private final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
  private String session = "";
  private int lastId;

  Browser(Path profile) throws IOException {
    // Chromium takes the protocol on descriptors 3 and 4, which Java cannot pass.
    List<String> command =
        new ArrayList<>(
            List.of(
                "sh",
                "-c",
                "exec \"$0\" \"$@\" 3<&0 4>&1 </dev/null >&2",
                System.getProperty("chromium", "chromium"),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--remote-debugging-pipe",
                "--user-data-dir=" + profile));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox"); // Chromium refuses to start as root without it.
    }
    command.add("about:blank");
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
    Thread reader = new Thread(this::readMessages);
    reader.setDaemon(true);
    reader.start();
  }

  private void readMessages() {
    try (Scanner in = new Scanner(process.getInputStream(), UTF_8).useDelimiter("\0")) {
      in.forEachRemaining(messages::add);
    }
    messages.add("{\"error\": \"Chromium has ended\"}");
  }

  /** Opens the tab. The script is run before each page's own. */
  void start(String script) throws Exception {
    String tab = send("Target.createTarget", Map.of("url", "about:blank")).get("targetId").asText();
    send(
        "Browser.grantPermissions",
        Map.of("permissions", List.of("clipboardReadWrite", "clipboardSanitizedWrite")));
    session =
        send("Target.attachToTarget", Map.of("targetId", tab, "flatten", true))
            .get("sessionId")
            .asText();
    send("Page.enable", Map.of());
    send("Page.addScriptToEvaluateOnNewDocument", Map.of("source", script));
    send("Emulation.setFocusEmulationEnabled", Map.of("enabled", true));
    send("Emulation.setTouchEmulationEnabled", Map.of("enabled", true, "maxTouchPoints", 2));
    send(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
  }

  void open(Path page, int width) throws Exception {
    send(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 800, "deviceScaleFactor", 1, "mobile", width < 600));
    send("Page.navigate", Map.of("url", page.toUri().toString()));
    await("location.href === '" + page.toUri() + "' && document.readyState === 'complete'");
  }

  JsonNode value(String expression) throws Exception {
    JsonNode answer =
        send(
            "Runtime.evaluate",
            Map.of("expression", expression, "returnByValue", true, "awaitPromise", true));
    assertFalse(answer.has("exceptionDetails"), expression + ": " + answer);
    return answer.at("/result/value");
  }

  void await(String condition) throws Exception {
    Product.await(condition, () -> value(condition).asBoolean());
  }

  /** What is shown of all that match, a line each. */
  String text(String selector) throws Exception {
    return value(all(selector) + ".map(node => node.innerText).join('\\n')").asText();
  }

  int count(String selector) throws Exception {
    return value(all(selector) + ".length").asInt();
  }

  private static String all(String selector) throws IOException {
    return "[...document.querySelectorAll(" + JSON.writeValueAsString(selector) + ")]";
  }

  /** Scrolls to the first that matches, and gives the middle of its first line. */
  Point middleOf(String selector) throws Exception {
    JsonNode box =
        value(
            """
            (node => {
              node.scrollIntoView({block: "center"});
              return node.getClientRects()[0].toJSON();
            })(%s[0])
            """
                .formatted(all(selector)));
    return new Point(
        box.get("x").asDouble() + box.get("width").asDouble() / 2,
        box.get("y").asDouble() + box.get("height").asDouble() / 2);
  }

  void click(String selector) throws Exception {
    Point at = middleOf(selector);
    for (String type : List.of("mousePressed", "mouseReleased")) {
      send(
          "Input.dispatchMouseEvent",
          Map.of("type", type, "x", at.x(), "y", at.y(), "button", "left", "clickCount", 1));
    }
  }

  void press(String... keys) throws Exception {
    for (String key : keys) {
      send("Input.dispatchKeyEvent", Map.of("type", "keyDown", "key", key));
      send("Input.dispatchKeyEvent", Map.of("type", "keyUp", "key", key));
    }
  }

  /** Replaces what a field has. */
  void type(String selector, String text) throws Exception {
    value(all(selector) + "[0].focus(), " + all(selector) + "[0].select()");
    send("Input.insertText", Map.of("text", text));
  }

  /** Puts two fingers down around a point, and moves them apart. */
  void spreadFingers(Point around) throws Exception {
    for (int reach = 20; reach <= 100; reach += 20) {
      List<Map<String, Object>> fingers =
          List.of(
              Map.of("id", 0, "x", around.x() - reach, "y", around.y()),
              Map.of("id", 1, "x", around.x() + reach, "y", around.y()));
      send(
          "Input.dispatchTouchEvent",
          Map.of("type", reach == 20 ? "touchStart" : "touchMove", "touchPoints", fingers));
    }
    send("Input.dispatchTouchEvent", Map.of("type", "touchEnd", "touchPoints", List.of()));
  }

  private JsonNode send(String method, Map<String, Object> parameters) throws Exception {
    write(method, parameters);
    while (true) {
      String text = messages.poll(LIMIT_SECONDS, TimeUnit.SECONDS);
      assertNotNull(text, "Chromium did not answer " + method);
      JsonNode message = JSON.readTree(text);
      assertFalse(message.has("error"), method + ": " + text);
      if (message.path("id").asInt() == lastId) {
        return message.get("result");
      }
    }
  }

  private void write(String method, Map<String, Object> parameters) throws IOException {
    Map<String, Object> request =
        new HashMap<>(Map.of("id", ++lastId, "method", method, "params", parameters));
    if (!session.isEmpty()) {
      request.put("sessionId", session);
    }
    process.getOutputStream().write((JSON.writeValueAsString(request) + "\0").getBytes(UTF_8));
    process.getOutputStream().flush();
  }

  /** Lets it end by itself if it will: it has then stopped writing in its profile. */
  void end() throws Exception {
    List<ProcessHandle> children = process.descendants().toList();
    try {
      session = "";
      write("Browser.close", Map.of());
      process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS);
    } finally {
      children.forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }
}
