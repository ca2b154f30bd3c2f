package org.initwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.initwatch.event.Failure;
import org.initwatch.log.LogFolders;
import org.initwatch.report.Reports;
import org.initwatch.rules.Explanation;

/** Runs the bundled livelock under the installed launcher. */
final class Demo {
  private static final String TIME_LIMIT = "30s";

  record Result(boolean found, String report) {}

  private Demo() {}

  static Result run() {
    try {
      Path log = Files.createTempDirectory("initwatch-demo");
      try {
        ProcessBuilder builder =
            new ProcessBuilder(
                    Installation.file("bin/initwatch").toString(),
                    "run",
                    "--timeout",
                    TIME_LIMIT,
                    "--log",
                    log.toString(),
                    "--",
                    Installation.file("lib/demo/app").toString(),
                    Installation.file("lib/demo/libbinding.so").toString())
                .redirectErrorStream(true);
        // A livelock shown on purpose is no error of the job that shows it.
        builder.environment().remove("GITHUB_ACTIONS");
        Process launcher = builder.start();
        String report = new String(launcher.getInputStream().readAllBytes(), UTF_8);
        return new Result(
            launcher.waitFor() == Reports.EXIT_FINDING
                && report.contains(Explanation.INIT_REENTRY.id()),
            report);
      } finally {
        LogFolders.remove(log);
      }
    } catch (IOException | InterruptedException e) {
      throw new Failure("cannot run the demo", e);
    }
  }
}
