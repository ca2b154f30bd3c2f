package org.initwatch.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Environments from conda-forge, which are made once and kept under {@code target}. */
final class Conda {
  private Conda() {}

  static Path folder(String name) {
    return Product.CHECKOUT.resolve("it-tests/target/conda-" + name);
  }

  static synchronized Path install(String name, List<String> packages) throws Exception {
    Path folder = folder(name);
    if (!Files.exists(folder.resolve("conda-meta/history"))) {
      List<String> create =
          List.of("micromamba", "create", "-qy", "-p", folder.toString(), "-c", "conda-forge");
      Process install =
          new ProcessBuilder(Product.join(create, packages)).redirectErrorStream(true).start();
      String output = new String(install.getInputStream().readAllBytes(), UTF_8);
      assertEquals(0, install.waitFor(), output);
    }
    return folder;
  }
}
