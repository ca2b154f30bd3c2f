package org.initwatch.cli;

import java.util.ArrayList;
import java.util.List;
import org.initwatch.report.Options;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that reports findings. */
final class ReportOptions {
  @Option(names = "--json", paramLabel = "FILE", description = "Also write the report as JSON.")
  private @Nullable String json;

  @Option(
      names = "--fail-on",
      paramLabel = "LEVEL",
      description = "deadlock (the default; includes crash), hazard or never.")
  private @Nullable String failOn;

  /** {@code timeout} is null for a command that has no such option, or was not given it. */
  Options parse(@Nullable String timeout) {
    List<String> settings = new ArrayList<>();
    add(settings, "json", json);
    add(settings, "fail-on", failOn);
    add(settings, "timeout", timeout);
    return Options.parse(settings);
  }

  private static void add(List<String> settings, String key, @Nullable String value) {
    if (value != null) {
      settings.add(key + "=" + value);
    }
  }
}
