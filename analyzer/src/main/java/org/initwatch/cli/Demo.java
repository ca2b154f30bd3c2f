package org.initwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.initwatch.event.Failure;
import org.initwatch.finding.RuleId;
import org.initwatch.policy.ExitStatus;
import org.initwatch.store.LogFolders;

/** Runs the bundled livelock under the installed launcher. */
final class Demo {
  private static final String TIME_LIMIT = "30s";

  record Result(boolean found, String report) {}

  private Demo() {}

  /** It spins until it is killed. */
  static Process startUnwatched() throws IOException {
    return new ProcessBuilder(program()).start();
  }

  private static List<String> program() {
    return List.of(
        Installation.file("lib/demo/app").toString(),
        Installation.file("lib/demo/libbinding.so").toString());
  }

  static Result run() {
    try {
      Path log = Files.createTempDirectory("initwatch-demo");
      try {
        ProcessBuilder command =
            new ProcessBuilder(
                Installation.file("bin/initwatch").toString(),
                "run",
                "--timeout=" + TIME_LIMIT,
                "--log=" + log,
                "--");
        command.command().addAll(program());
        // The planted hang is no fault of the workflow that checks its installation.
        command.environment().keySet().removeIf(name -> name.startsWith("GITHUB_"));
        Process launcher = command.redirectErrorStream(true).start();
        String report = new String(launcher.getInputStream().readAllBytes(), UTF_8);
        return new Result(
            launcher.waitFor() == ExitStatus.FINDING && report.contains(RuleId.INIT_REENTRY.id()),
            report);
      } finally {
        LogFolders.remove(log);
      }
    } catch (IOException | InterruptedException e) {
      throw new Failure("cannot run the demo", e);
    }
  }
}
