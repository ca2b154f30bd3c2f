package org.initwatch.report.ci;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;

/** Finds source files in the checkout, since code hosts want paths relative to its root. */
public final class Sources {
  private static final int SEARCH_LIMIT = 100_000;

  private final Path root;
  private final Map<String, String> found = new HashMap<>();

  Sources(Path root) {
    this.root = root.toAbsolutePath().normalize();
  }

  /** The checkout is GitHub's workspace, or else the working folder. */
  public static Sources of(Map<String, String> environment) {
    return new Sources(Path.of(environment.getOrDefault("GITHUB_WORKSPACE", "")));
  }

  /** The step to point at: the place to break the cycle, unless only others are in the checkout. */
  Optional<Step> bestStep(Finding finding) {
    return finding.steps().stream()
        .filter(step -> !step.file().isEmpty())
        .min(
            Comparator.comparing((Step step) -> path(step.file()).startsWith("/"))
                .thenComparing(step -> !step.breakHere())
                .thenComparing(step -> step.role() != Step.Role.WAITS));
  }

  /** Relative to the root for a file that is under it; otherwise as it was recorded. */
  String path(String file) {
    return found.computeIfAbsent(file, this::locate);
  }

  private String locate(String file) {
    try {
      Path path = root.resolve(file).normalize();
      if (path.startsWith(root) && (file.startsWith("/") || Files.exists(path))) {
        return root.relativize(path).toString();
      }
      // A class file has its source's name alone, and a compiler may record a path from elsewhere.
      List<Path> matches =
          file.startsWith("/") ? List.of() : search(Path.of(file.replaceFirst("^(\\.+/)+", "")));
      return matches.size() == 1 ? root.relativize(matches.get(0)).toString() : file;
    } catch (InvalidPathException | IOException e) {
      return file;
    }
  }

  private List<Path> search(Path ending) throws IOException {
    List<Path> matches = new ArrayList<>();
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          private int seen;

          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes unused) {
            return !folder.equals(root) && folder.getFileName().toString().startsWith(".")
                ? FileVisitResult.SKIP_SUBTREE
                : FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes unused) {
            if (file.endsWith(ending)) {
              matches.add(file);
            }
            return ++seen < SEARCH_LIMIT ? FileVisitResult.CONTINUE : FileVisitResult.TERMINATE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException unreadable) {
            return FileVisitResult.CONTINUE;
          }
        });
    return matches;
  }
}
