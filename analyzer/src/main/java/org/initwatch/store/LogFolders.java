package org.initwatch.store;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.initwatch.event.Failure;

/** Makes and removes the folders of runs. */
public final class LogFolders {

  private LogFolders() {}

  /** Makes a private folder for one run inside a folder given to {@code --log}. */
  public static Path create(Path parent, String prefix) {
    try {
      return Files.createTempDirectory(Files.createDirectories(parent), prefix + "-");
    } catch (IOException e) {
      throw new Failure("cannot write the log in " + parent, e);
    }
  }

  /** Makes an empty file that only its owner may read. */
  public static Path createPrivateFile(Path file) throws IOException {
    return Files.createFile(
        file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
  }

  /** Removes a file or a folder with its contents, as far as it can. Links are not followed. */
  public static void remove(Path path) {
    File[] entries = Files.isSymbolicLink(path) ? null : path.toFile().listFiles();
    for (File entry : entries == null ? new File[0] : entries) {
      remove(entry.toPath());
    }
    boolean unused = path.toFile().delete();
  }
}
