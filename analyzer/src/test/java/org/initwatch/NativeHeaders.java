package org.initwatch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Asks the C compiler about the shim's headers. */
public final class NativeHeaders {
  private static final Path SOURCES = Path.of("../native-shim/src");

  private NativeHeaders() {}

  /** Fails unless each C expression has the value that Java has for it. */
  public static void assertAgree(Map<String, ? extends Number> expected) throws Exception {
    StringBuilder source =
        new StringBuilder("#include \"journal/published.h\"\n#include \"../forcing/plan.h\"\n");
    expected.forEach(
        (expression, value) ->
            source.append(
                "_Static_assert((%s) == 0x%xUL, \"Java has %d\");\n"
                    .formatted(expression, value.longValue(), value.longValue())));
    Process compiler =
        new ProcessBuilder("gcc", "-D_GNU_SOURCE", "-I" + SOURCES, "-fsyntax-only", "-xc", "-")
            .redirectErrorStream(true)
            .start();
    try (OutputStream in = compiler.getOutputStream()) {
      in.write(source.toString().getBytes(UTF_8));
    }
    String errors = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, compiler.waitFor(), source + errors);
  }

  /** The constants of the journal's format that have a prefix, without it. */
  public static List<String> namesAfter(String prefix) throws IOException {
    List<String> names =
        Pattern.compile("\\b" + prefix + "([A-Z_]+)")
            .matcher(Files.readString(SOURCES.resolve("journal/journal_format.h")))
            .results()
            .map(match -> match.group(1))
            .toList();
    assertFalse(names.isEmpty(), prefix);
    return names;
  }
}
