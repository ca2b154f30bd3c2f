package org.initwatch.maven;

import java.io.File;
import java.nio.file.attribute.FileTime;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** A plugin that runs tests in JVMs of its own. */
enum TestRunner {
  SUREFIRE("test"),
  FAILSAFE("integration-test");

  private final String goal;

  TestRunner(String goal) {
    this.goal = goal;
  }

  static Optional<TestRunner> of(MojoExecution execution) {
    return Stream.of(values())
        .filter(each -> execution.getArtifactId().equals("maven-" + each.word() + "-plugin"))
        .filter(each -> execution.getGoal().equals(each.goal))
        .findFirst();
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean hasRunTests(MavenProject project, FileTime since) {
    File[] reports =
        new File(project.getBuild().getDirectory(), word() + "-reports")
            .listFiles(
                file ->
                    file.getName().startsWith("TEST-") && file.lastModified() >= since.toMillis());
    return reports != null && reports.length > 0;
  }
}
