package org.initwatch.maven;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** The folder in which each test JVM of a build leaves its log. */
record Logs(Path folder) {
  int count() {
    String[] names = folder.toFile().list();
    return names == null ? 0 : names.length;
  }

  void remove() throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
