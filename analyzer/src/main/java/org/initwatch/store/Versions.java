package org.initwatch.store;

import java.nio.file.Path;
import org.initwatch.event.Failure;

/** The answer to a stored file of a format that this release does not read. */
public final class Versions {
  private Versions() {}

  public static Failure unknown(Path path, long version, int newest) {
    return new Failure(
        "%s has format version %s, and this initwatch reads %sversion %s. %s"
            .formatted(
                path,
                version,
                newest > 1 ? "up to " : "",
                newest,
                version > newest ? "Use a newer initwatch." : "It is damaged."));
  }
}
