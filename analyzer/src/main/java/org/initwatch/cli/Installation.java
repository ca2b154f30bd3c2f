package org.initwatch.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import org.initwatch.event.Failure;

/** The files that are installed beside the analyzer. */
final class Installation {
  private Installation() {}

  static Path home() {
    return Path.of(System.getProperty("initwatch.home", "")).toAbsolutePath();
  }

  /** Fails if it is not there. */
  static Path file(String relativePath) {
    Path file = home().resolve(relativePath);
    if (!Files.exists(file)) {
      throw new Failure("this installation lacks " + file + ". Unpack or build it again.");
    }
    return file;
  }
}
