package org.initwatch.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.Parameter;
import org.jspecify.annotations.Nullable;

/** A goal that analyses the logs of the test JVMs. */
abstract class AnalysingMojo extends InitwatchMojo {
  private static final int FINDING = 66;
  private static final int STALL = 124;

  /** The accepted findings. The default is initwatch.baseline beside the POM, if that exists. */
  @Parameter(property = "initwatch.baseline")
  private @Nullable File baseline;

  record Report(boolean fails, List<String> lines) {}

  final File baselineFile() {
    return baseline != null ? baseline : new File(project.getBasedir(), "initwatch.baseline");
  }

  /** A baseline that was asked for by name has to exist. */
  final boolean isBaselineNamed() {
    return baseline != null;
  }

  /** The names of report files are relative to the output folder. */
  final Report analyse(List<String> options) throws IOException, MojoExecutionException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command = new ArrayList<>(List.of(java, "-jar", agent().toString(), "analyze"));
    command.addAll(options);
    command.add(output().logFolder().toString());
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(outputDirectory).redirectErrorStream(true);
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    Process analysis = builder.start();
    try {
      analysis.getOutputStream().close();
      String text = new String(analysis.getInputStream().readAllBytes(), UTF_8);
      int status = analysis.waitFor();
      if (status != 0 && status != FINDING && status != STALL) {
        throw new MojoExecutionException(text.strip());
      }
      return new Report(status != 0, text.lines().toList());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MojoExecutionException("The analysis was interrupted.", e);
    } finally {
      analysis.destroy();
    }
  }
}
