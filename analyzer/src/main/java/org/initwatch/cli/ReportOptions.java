package org.initwatch.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.report.Options;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that reports findings. */
final class ReportOptions {
  @Option(names = "--json", paramLabel = "FILE", description = "Also write the report as JSON.")
  private @Nullable Path json;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a page with a timeline.")
  private @Nullable Path html;

  @Option(names = "--trace", paramLabel = "FILE", description = "Also write a trace for Perfetto.")
  private @Nullable Path trace;

  @Option(names = "--junit", paramLabel = "FILE", description = "Also write JUnit XML.")
  private @Nullable Path junit;

  @Option(names = "--sarif", paramLabel = "FILE", description = "Also write SARIF 2.1.0.")
  private @Nullable Path sarif;

  @Option(
      names = "--baseline",
      paramLabel = "FILE",
      description = "Findings that are accepted, and do not fail the run.")
  private @Nullable Path baseline;

  @Option(
      names = "--write-baseline",
      paramLabel = "FILE",
      description = "Accept this run's findings, and write them after the lines of --baseline.")
  private @Nullable Path writeBaseline;

  @Option(
      names = "--fail-on",
      paramLabel = "LEVEL",
      completionCandidates = Usage.Levels.class,
      description = "deadlock (the default; includes crash), hazard or never.")
  private @Nullable String failOn;

  @Option(
      names = "--require-complete",
      description = "Exit 125 if the run would have passed, but something could not be seen.")
  private boolean requireComplete;

  /** {@code timeout} is null for a command that has no such option, or was not given it. */
  Options parse(@Nullable String timeout) {
    List<String> settings = new ArrayList<>();
    add(settings, "json", json);
    add(settings, "html", html);
    add(settings, "trace", trace);
    add(settings, "junit", junit);
    add(settings, "sarif", sarif);
    add(settings, "baseline", baseline);
    add(settings, "write-baseline", writeBaseline);
    add(settings, "fail-on", failOn);
    add(settings, "require-complete", requireComplete ? true : null);
    add(settings, "timeout", timeout);
    return Options.parse(settings);
  }

  private static void add(List<String> settings, String key, @Nullable Object value) {
    if (value != null) {
      settings.add(key + "=" + value);
    }
  }
}
