package org.initwatch.maven;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugins.annotations.Mojo;

/** Adds the findings of the last build to the baseline, and keeps all that is in it. */
@Mojo(name = "accept", threadSafe = true)
public final class AcceptMojo extends AnalysingMojo {
  @Override
  void run() throws IOException, MojoExecutionException {
    if (output().logs().isEmpty()) {
      getLog()
          .warn("Nothing to accept: the last build left no log in " + output().logFolder() + ".");
      return;
    }
    File baseline = baselineFile();
    List<String> options = new ArrayList<>(List.of("--fail-on=hazard"));
    if (baseline.exists()) {
      options.add("--baseline=" + baseline);
    }
    // A module without findings gets no file.
    if (!analyse(options).fails()) {
      getLog().info("Nothing new to accept.");
      return;
    }
    options.add("--write-baseline=" + baseline);
    analyse(options).lines().forEach(getLog()::info);
    getLog().info("Wrote " + baseline + ". Commit it with the project.");
  }
}
