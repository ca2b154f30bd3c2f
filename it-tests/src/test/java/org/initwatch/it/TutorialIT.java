package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Follows docs/tutorial.md from top to bottom. A block that begins with {@code # NAME} is that
 * file, a diff changes the file that it names so, and a console block is run and must print what it
 * shows.
 */
class TutorialIT {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w+)\n(.*?)^```$");
  private static final String PROMPT = "$ ";
  private static final Pattern VARYING =
      Pattern.compile(
          "(?<=pid |process |\" \\()\\d+|(?<=python3)\\.\\d+|(?<=fingerprint )\\w+|[\\d.]+(?= s;)");

  @TempDir Path folder;

  // Where Yama allows only ancestors to inspect a process, the reader uses sudo. Here Python asks.
  @BeforeEach
  void letAttachInspectPython() throws IOException {
    Files.writeString(
        folder.resolve("sitecustomize.py"),
        "import ctypes; ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1), 0, 0, 0)");
  }

  @Test
  void everyCommandPrintsWhatThePageShows() throws Exception {
    String page = Files.readString(Product.CHECKOUT.resolve("docs/tutorial.md"));
    int sessions = 0;
    for (MatchResult block : BLOCK.matcher(page).results().toList()) {
      String text = block.group(2);
      if (block.group(1).equals("console")) {
        run(text.lines().toList());
        sessions++;
      } else if (block.group(1).equals("diff")) {
        apply(text.lines().toList());
      } else if (text.startsWith("# ")) {
        Files.writeString(fileNamedIn(text.lines().toList()), text);
      }
    }
    assertTrue(sessions > 0, "the page has no console block");
  }

  private Path fileNamedIn(List<String> lines) {
    return folder.resolve(lines.get(0).replace("#", "").strip());
  }

  private void apply(List<String> diff) throws IOException {
    Path file = fileNamedIn(diff);
    String[] around = Files.readString(file).split(Pattern.quote(without("+", diff)), -1);
    assertEquals(2, around.length, "this must fit in one place:\n" + String.join("\n", diff));
    Files.writeString(file, around[0] + without("-", diff) + around[1]);
  }

  private static String without(String sign, List<String> diff) {
    return diff.stream()
        .skip(1)
        .filter(line -> !line.startsWith(sign))
        .map(line -> line.substring(1) + "\n")
        .collect(Collectors.joining());
  }

  private void run(List<String> session) throws Exception {
    String script =
        session.stream()
            .filter(line -> line.startsWith(PROMPT))
            .map(line -> line.substring(PROMPT.length()))
            .collect(Collectors.joining("\n", "exec 2>&1\n", "\n"));
    String expected =
        session.stream()
            .filter(line -> !line.startsWith(PROMPT))
            .map(line -> line.equals("...") ? "(?s:.*?)" : "^" + Pattern.quote(steady(line)) + "\n")
            .collect(Collectors.joining());
    Map<String, String> variables =
        Map.of(
            "PATH",
            Product.HOME.resolve("bin") + ":/usr/bin:/bin",
            "TMPDIR",
            folder.toString(),
            "PYTHONPATH",
            folder.toString());

    String out = Product.execute(folder, variables, List.of("bash", "-c", script)).out();

    assertTrue(
        Pattern.compile(expected, Pattern.MULTILINE).matcher(steady(out)).matches(),
        "the page shows:\n" + String.join("\n", session) + "\nbut the commands printed:\n" + out);
  }

  /** Without what differs between runs and machines. An id's length also shifts the padding. */
  private static String steady(String text) {
    return VARYING.matcher(text).replaceAll("").replaceAll("(?<=\\)) +", " ");
  }
}
