package org.initwatch.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What one build leaves for {@code check}, which may run in a later call of Maven. */
record OutputFolder(Path path) {
  /** The file that each option of {@code analyze} writes. */
  static final Map<String, String> REPORTS =
      Map.of(
          "text", "report.txt",
          "html", "report.html",
          "json", "report.json",
          "junit", "report.xml",
          "sarif", "report.sarif");

  private static final String STAMP = "build-began";
  private static final String UNFORKED = ".unforked";

  Path logFolder() {
    return path.resolve("logs");
  }

  /** The folder may be one of the user's, so only what looks like a log is taken for one. */
  List<Path> logs() {
    File[] logs =
        logFolder()
            .toFile()
            .listFiles(
                each -> new File(each, "queue").exists() || new File(each, "journal").exists());
    return logs == null ? List.of() : Stream.of(logs).map(File::toPath).sorted().toList();
  }

  /** Removes what an earlier build left. A forked lifecycle calls it again in the same build. */
  void begin(Instant buildStart) throws IOException {
    Path stamp = path.resolve(STAMP);
    if (Files.exists(stamp) && Files.readString(stamp).equals(buildStart.toString())) {
      return;
    }
    for (Path log : logs()) {
      try (Stream<Path> files = Files.walk(log)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
    for (String report : REPORTS.values()) {
      Files.deleteIfExists(path.resolve(report));
    }
    for (TestRunner runner : TestRunner.values()) {
      Files.deleteIfExists(path.resolve(runner.word() + UNFORKED));
    }
    Files.createDirectories(path);
    Files.writeString(stamp, buildStart.toString());
  }

  /** When {@code prepare-agent} last ran, or else the given time. */
  FileTime beganOr(Instant otherwise) throws IOException {
    Path stamp = path.resolve(STAMP);
    return Files.exists(stamp) ? Files.getLastModifiedTime(stamp) : FileTime.from(otherwise);
  }

  void noteUnforked(TestRunner runner) throws IOException {
    Files.createDirectories(path);
    Files.writeString(path.resolve(runner.word() + UNFORKED), "");
  }

  boolean wasUnforked(TestRunner runner) {
    return Files.exists(path.resolve(runner.word() + UNFORKED));
  }
}
