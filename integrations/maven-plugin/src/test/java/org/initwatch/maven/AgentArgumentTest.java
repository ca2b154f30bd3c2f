package org.initwatch.maven;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import org.apache.maven.plugin.MojoExecutionException;
import org.junit.jupiter.api.Test;

class AgentArgumentTest {
  private static AgentArgument of(String jar, String logs) throws MojoExecutionException {
    return AgentArgument.of(Path.of(jar), Path.of(logs), List.of("stall-after=5m"));
  }

  @Test
  void itKeepsTheOtherArgumentsAndIsAddedOnce() throws Exception {
    String line = of("/a.jar", "/logs").addedTo("-Xmx1g '-Dname=a b'");
    assertEquals(
        "-javaagent:/a.jar=on-deadlock=kill,hazards=log,stall-after=5m,log=/logs -Xmx1g '-Dname=a b'",
        line);
    assertEquals(line, of("/a.jar", "/logs").addedTo(line));
  }

  @Test
  void aPathWithASpaceIsQuoted() throws Exception {
    assertEquals(
        "\"-javaagent:/a.jar=on-deadlock=kill,hazards=log,stall-after=5m,log=/my shop\"",
        of("/a.jar", "/my shop").addedTo(null));
  }

  @Test
  void aPathThatTheJvmWouldSplitIsRefusedByName() {
    String logs =
        assertThrows(MojoExecutionException.class, () -> of("/a.jar", "/a,b")).getMessage();
    assertTrue(logs.contains("/a,b"), logs);
    String jar =
        assertThrows(MojoExecutionException.class, () -> of("/a=b.jar", "/logs")).getMessage();
    assertTrue(jar.contains("/a=b.jar"), jar);
  }
}
