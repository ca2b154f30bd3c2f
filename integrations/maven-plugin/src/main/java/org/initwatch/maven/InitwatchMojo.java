package org.initwatch.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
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
    if (skip) {
      getLog().info("Skipped, because initwatch.skip is set.");
      skipped();
      return;
    }
    try {
      String here = System.getProperty("os.name") + " " + System.getProperty("os.arch");
      String built = platformOfAgent();
      if (built.equals(here)) {
        run();
      } else {
        getLog()
            .warn("Skipped: this initwatch was built for " + built + ", and this is " + here + ".");
        skipped();
      }
    } catch (IOException e) {
      throw new MojoExecutionException("initwatch could not use its files: " + e, e);
    }
  }

  private String platformOfAgent() throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(agent(), (ClassLoader) null)) {
      return Files.readString(jar.getPath("org/initwatch/installation/platform")).strip();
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
