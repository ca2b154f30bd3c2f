package org.initwatch.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A local repository as after {@code mvn install}: links to all of the user's own, and this
 * checkout's plugin and agent. The user's does not get them.
 */
final class PluginRepository {
  private static final String VERSION = System.getProperty("initwatch.version");

  private PluginRepository() {}

  static void make(Path repository) throws IOException {
    Path own = Path.of(System.getProperty("initwatch.repository"));
    linkAllBut("org", own, repository);
    linkAllBut("initwatch", own.resolve("org"), repository.resolve("org"));
    install(repository, "initwatch-parent", "pom", "pom.xml");
    install(repository, "initwatch-agent", "pom", "agent/pom.xml");
    install(repository, "initwatch-agent", "jar", "agent/target/initwatch-agent.jar");
    install(repository, "initwatch-maven-plugin", "pom", "integrations/maven-plugin/pom.xml");
    install(
        repository,
        "initwatch-maven-plugin",
        "jar",
        "integrations/maven-plugin/target/initwatch-maven-plugin-" + VERSION + ".jar");
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(each -> !each.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }

  private static void install(Path repository, String artifact, String type, String source)
      throws IOException {
    Path folder = repository.resolve(Path.of("org/initwatch", artifact, VERSION));
    Files.createDirectories(folder);
    Files.copy(
        Product.CHECKOUT.resolve(source), folder.resolve(artifact + "-" + VERSION + "." + type));
  }
}
