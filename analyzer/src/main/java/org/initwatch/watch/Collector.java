package org.initwatch.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.initwatch.event.Failure;
import org.initwatch.event.Printable;
import org.initwatch.report.Reports;

/**
 * Prints the text reports that other processes write into a shared folder, so that a job's driver
 * shows why a worker was killed.
 */
final class Collector implements AutoCloseable {
  private static final long GAP_MILLIS = 500;
  private static final long LAST_LOOK_MILLIS = 3_000;
  private static final int REPORT_BYTES = 256 << 10;
  private static final String HEADING = "initwatch: ";

  private record Version(long length, long modified) {}

  private final File folder;
  private final long sinceMillis;
  private final PrintStream err;
  private final Map<File, Version> seen = new HashMap<>();
  private final Thread thread = new Thread(this::follow, "collector");
  private boolean hasLooked;
  private boolean hasComplained;

  /** What was written before {@code sinceMillis} is another job's. */
  Collector(Path folder, long sinceMillis, PrintStream err) {
    this.folder = folder.toFile();
    this.sinceMillis = sinceMillis;
    this.err = err;
  }

  /** On a thread of its own, since a network file system may hang. */
  Collector start() {
    thread.setDaemon(true);
    thread.start();
    return this;
  }

  @Override
  public void close() {
    thread.interrupt();
    try {
      thread.join(LAST_LOOK_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void follow() {
    try {
      while (true) {
        printNews();
        Thread.sleep(GAP_MILLIS);
      }
    } catch (InterruptedException ending) {
      printNews();
    }
  }

  void printNews() {
    for (File file : files()) {
      Version version = new Version(file.length(), file.lastModified());
      // A file that comes later is this job's, whatever the file server's clock says.
      if (!version.equals(seen.put(file, version))
          && (hasLooked || version.modified >= sinceMillis)) {
        print(file);
      }
    }
    hasLooked = true;
  }

  // The folder may be made by the first process that has something to say.
  private File[] files() {
    File[] files = folder.listFiles(File::isFile);
    if (files == null && folder.exists() && !hasComplained) {
      hasComplained = true;
      err.println(HEADING + "cannot collect reports: " + folder + " is no readable folder");
    }
    File[] sorted = files == null ? new File[0] : files;
    Arrays.sort(sorted);
    return sorted;
  }

  private void print(File file) {
    String name = Printable.of(file.getPath());
    try (InputStream in = new FileInputStream(file)) {
      String text = new String(in.readNBytes(REPORT_BYTES), UTF_8);
      if (text.startsWith(HEADING)) {
        Reports.repeat(
            text.lines()
                .map(Printable::of)
                .collect(Collectors.joining("\n", HEADING + "from " + name + ":\n", "\n")),
            err);
      }
    } catch (IOException e) {
      err.println(HEADING + "cannot collect " + name + ": " + Failure.reason(e));
    }
  }
}
