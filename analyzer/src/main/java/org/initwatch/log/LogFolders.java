package org.initwatch.log;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.initwatch.event.Failure;

/** Finds and removes the folders of runs. */
public final class LogFolders {
  private static final int SEARCH_DEPTH = 3;

  private LogFolders() {}

  /** The runs in a folder given to {@code --log}, or that folder itself if it is one run's. */
  public static List<Path> runsIn(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new Failure(
          "no log at "
              + folder
              + (Files.exists(folder) ? ": it is not a folder" : ": there is no such folder"));
    }
    List<Path> runs = new ArrayList<>();
    search(folder, SEARCH_DEPTH, runs);
    if (runs.isEmpty()) {
      throw new Failure("no log at " + folder + ". Give the folder that --log named.");
    }
    return runs;
  }

  private static void search(Path folder, int depth, List<Path> runs) {
    if (LogReader.exists(folder) || Files.isRegularFile(folder.resolve(Journal.FILE_NAME))) {
      runs.add(folder);
    } else if (depth > 0) {
      try (Stream<Path> entries = Files.list(folder)) {
        entries
            .filter(Files::isDirectory)
            .sorted()
            .forEach(entry -> search(entry, depth - 1, runs));
      } catch (IOException | UncheckedIOException e) {
        throw new Failure("cannot read the log in " + folder, e);
      }
    }
  }

  /** Makes a private folder for one run inside a folder given to {@code --log}. */
  public static Path create(Path parent, String prefix) {
    try {
      return Files.createTempDirectory(Files.createDirectories(parent), prefix + "-");
    } catch (IOException e) {
      throw new Failure("cannot write the log in " + parent, e);
    }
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
