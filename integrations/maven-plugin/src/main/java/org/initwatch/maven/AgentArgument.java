package org.initwatch.maven;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.plugin.MojoExecutionException;
import org.jspecify.annotations.Nullable;

/** The {@code -javaagent} argument of a test JVM. */
record AgentArgument(Path jar, List<String> options) {
  static AgentArgument of(Path jar, Path logs, List<String> further) throws MojoExecutionException {
    refuse(jar, "=", "\"");
    refuse(logs, ",", "\"");
    List<String> options = new ArrayList<>(List.of("on-deadlock=kill", "hazards=log"));
    options.addAll(further);
    options.add("log=" + logs);
    return new AgentArgument(jar, options);
  }

  private static void refuse(Path path, String... separators) throws MojoExecutionException {
    for (String each : separators) {
      if (path.toString().contains(each)) {
        throw new MojoExecutionException(
            "A Java agent cannot be given the path %s, which has a %s in it. Use another folder."
                .formatted(path, each));
      }
    }
  }

  /** The other arguments stay as they are. */
  String addedTo(@Nullable String line) {
    String word = "-javaagent:" + jar + "=" + String.join(",", options);
    String quoted = word.matches("(?s).*[\\s'].*") ? '"' + word + '"' : word;
    if (line == null || line.isBlank()) {
      return quoted;
    }
    return line.contains(word) ? line : quoted + " " + line;
  }
}
