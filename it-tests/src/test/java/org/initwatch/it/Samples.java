package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Builds the programs in {@code src/test/samples}. */
final class Samples {
  static final Path SOURCES = Product.CHECKOUT.resolve("it-tests/src/test/samples");

  private Samples() {}

  /** Runs a build script in a folder, with {@code $SRC} as the sample's sources. */
  static void build(String sample, Path folder, String script) throws Exception {
    Files.createDirectories(folder);
    Product.Result build =
        Product.execute(
            folder,
            Map.of("SRC", SOURCES.resolve(sample).toString()),
            List.of("bash", "-ec", script));
    assertEquals(0, build.status(), build.toString());
  }

  /** Makes {@code ./main hang|lucky|fixed}, whose locks are in the named library. */
  static void inversion(Path folder, String library, String flags) throws Exception {
    build(
        "inversion",
        folder,
        ("gcc " + flags + " -shared -fPIC -pthread \"$SRC/locks.c\" -o '" + library + "'\n")
            + ("gcc " + flags + " -pthread \"$SRC/main.c\" -o main -L. -Wl,-rpath,'$ORIGIN'")
            + (" '-l:" + library + "'"));
  }

  static void inversion(Path folder) throws Exception {
    inversion(folder, "libledger.so.1", "-g");
  }
}
