package org.initwatch.maven;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;

/** Prints what the tests showed, and fails the build on a finding that the baseline lacks. */
@Mojo(name = "check", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class CheckMojo extends AnalysingMojo {
  /** The mildest finding that fails the build: hazard, deadlock or never. */
  @Parameter(property = "initwatch.failOn", defaultValue = "hazard")
  private String failOn = "hazard";

  @Override
  void run() throws IOException, MojoExecutionException, MojoFailureException {
    int watched = output().logs().size();
    for (TestRunner runner : TestRunner.values()) {
      if ((watched == 0 || output().wasUnforked(runner))
          && runner.hasRunTests(project, output().beganOr(buildStart()))) {
        throw new MojoFailureException(
            "Tests ran, but initwatch watched none of them in "
                + runner.word()
                + ". It needs the goal prepare-agent, a forkCount above 0, and Java 17 or later"
                + " for the tests. If the agent could not start, it said why above.");
      }
    }
    if (watched == 0) {
      getLog().info("No tests ran, so there is nothing to check.");
      return;
    }
    List<String> options = new ArrayList<>(List.of("--fail-on=" + failOn));
    OutputFolder.REPORTS.forEach((format, file) -> options.add("--" + format + "=" + file));
    if (isBaselineNamed() || baselineFile().exists()) {
      options.add("--baseline=" + baselineFile());
    }
    Report report = analyse(options);
    getLog().info("Watched " + watched + (watched == 1 ? " test JVM." : " test JVMs."));
    report.lines().forEach(report.fails() ? getLog()::error : getLog()::info);
    if (report.fails()) {
      throw new MojoFailureException(
          "initwatch found a hang, or an order that could hang. See the report above, or %s. To accept a known finding, run mvn initwatch:accept."
              .formatted(new File(outputDirectory, "report.html")));
    }
  }
}
