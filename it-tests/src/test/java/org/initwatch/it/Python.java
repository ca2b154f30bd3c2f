package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A build of Python, and the programs of {@code src/test/python}. */
record Python(String version) {
  static final Path SOURCES = Product.CHECKOUT.resolve("it-tests/src/test/python");

  /** It is stripped, and has libpython linked in. */
  static final Python SYSTEM = new Python("system");

  private static final Pattern MARK = Pattern.compile("@([a-z_]+)");
  private static Path built;

  /** With {@code -Ppythons}, also those of conda-forge; a t means free-threaded. */
  static List<Python> all() {
    return Stream.concat(
            Stream.of(SYSTEM),
            Stream.of(System.getProperty("pythons", "").split(" "))
                .filter(version -> !version.isEmpty())
                .map(Python::new))
        .toList();
  }

  static synchronized Path folder() throws Exception {
    if (built == null) {
      Path out = Product.target("python");
      Product.Result build = Product.build(SOURCES, Map.of(), List.of("./build", out.toString()));
      assertEquals(0, build.status(), build.toString());
      built = out;
    }
    return built;
  }

  /** Puts the number of the line that ends in {@code # @mark} in the place of each mark. */
  static String withLines(String text) throws IOException {
    Map<String, String> numbers = new HashMap<>();
    try (Stream<Path> files = Files.walk(SOURCES)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".py")).toList()) {
        List<String> lines = Files.readAllLines(file);
        for (int i = 0; i < lines.size(); i++) {
          numbers.put(lines.get(i).replaceFirst(".*# @", ""), String.valueOf(i + 1));
        }
      }
    }
    return MARK.matcher(text).replaceAll(mark -> numbers.get(mark.group(1)));
  }

  static Path spy() throws Exception {
    return Conda.install("py-spy", List.of("py-spy")).resolve("bin/py-spy");
  }

  String executable() throws Exception {
    String wanted =
        (isFreeThreaded() ? "python-freethreading=" : "python=") + version.replace("t", "");
    return equals(SYSTEM)
        ? "/usr/bin/python3"
        : Conda.install("python" + version, List.of(wanted)) + "/bin/python";
  }

  boolean isFreeThreaded() {
    return version.endsWith("t");
  }

  @Override
  public String toString() {
    return version;
  }
}
