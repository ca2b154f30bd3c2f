package org.initwatch.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;

/** What all goals have in common. */
@SuppressWarnings("NullAway.Init") // Maven sets the parameters.
abstract class InitwatchMojo extends AbstractMojo {
  @Parameter(defaultValue = "${project}", readonly = true)
  MavenProject project;

  @Parameter(defaultValue = "${session}", readonly = true)
  MavenSession session;

  @Parameter(defaultValue = "${plugin.artifactMap}", readonly = true)
  private Map<String, Artifact> artifacts;

  /** Where the logs and reports go. */
  @Parameter(defaultValue = "${project.build.directory}/initwatch")
  File outputDirectory;

  /** Leaves the build as it would be without the plugin. */
  @Parameter(property = "initwatch.skip", defaultValue = "false")
  private boolean skip;

  @Override
  public final void execute() throws MojoExecutionException, MojoFailureException {
    String platform = System.getProperty("os.name") + " " + System.getProperty("os.arch");
    if (skip) {
      getLog().info("Skipped, because initwatch.skip is set.");
      skipped();
    } else if (!platform.equals("Linux amd64")) {
      getLog().warn("Skipped: initwatch runs on x86-64 Linux only, and this is " + platform + ".");
      skipped();
    } else {
      try {
        run();
      } catch (IOException e) {
        throw new MojoExecutionException("initwatch could not use its files: " + e, e);
      }
    }
  }

  abstract void run() throws IOException, MojoExecutionException, MojoFailureException;

  void skipped() {}

  final Path agent() {
    return Objects.requireNonNull(artifacts.get("org.initwatch:initwatch-agent"))
        .getFile()
        .toPath();
  }

  final OutputFolder output() {
    return new OutputFolder(outputDirectory.toPath());
  }

  final Instant buildStart() {
    return session.getRequest().getStartTime().toInstant();
  }
}
