package org.initwatch.it;

import static org.initwatch.it.JavaPrograms.AGENT;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** The recipe of docs/builds.md, under a daemon that has the agent too. */
@Tag("fleet")
@Isolated
class GradleIT {
  private static final Pattern DAEMON_LOG = Pattern.compile("daemon-(\\d+)\\.out\\.log");

  @TempDir Path project;

  private String gradle(int status, String... arguments) throws Exception {
    Path gradle = Conda.install("gradle", List.of("gradle=9.3.1", "--no-deps"));
    Product.Result result =
        Product.execute(
            project,
            Map.of(
                "JAVA_HOME",
                System.getProperty("java.home"),
                "GRADLE_USER_HOME",
                project + "/home"),
            Product.join(
                List.of(
                    gradle + "/bin/gradle",
                    "--offline",
                    "-Dmaven.repo.local=" + System.getProperty("initwatch.repository")),
                List.of(arguments)));
    assertEquals(status, result.status(), result.toString());
    return result.out() + result.err();
  }

  @Test
  void oneJvmArgumentGatesTheTests() throws Exception {
    Samples.build(
        "maven", project, "cp -r \"$SRC\"/src \"$SRC\"/build.gradle . && touch initwatch.baseline");
    Files.writeString(
        project.resolve("gradle.properties"),
        """
        initwatchAgent=%s
        org.gradle.daemon.idletimeout=120000
        org.gradle.jvmargs=-javaagent:%<s=hazards=log,log=%s/daemon
        """
            .formatted(AGENT, project));
    String healthy = gradle(0, "test", "--tests", "*CurrencyTest");
    assertFalse(healthy.contains("initwatch"), healthy);
    assertContains(
        gradle(1, "test", "--tests", "*StockTest"),
        "HAZARD lock-order",
        "shop.StockTest.shippingLeavesTheRestAvailable",
        "exit value 66");
    Files.writeString(project.resolve("initwatch.baseline"), "lock-order shop.Stock\n");
    assertContains(gradle(0, "test", "--tests", "*StockTest"), "accepted by");
    assertContains(gradle(1, "test", "--tests", "*CatalogueTest"), "DEADLOCK init-cycle");

    Product.Result daemon = Product.initwatch(project, "timeline", "daemon");
    assertContains(daemon.out(), "org.gradle.launcher.daemon");
    assertEquals(0, Product.initwatch(project, "analyze", "daemon").status());
  }

  // Gradle returns while its daemon still writes to the folder that JUnit is about to delete.
  @AfterEach
  void stopDaemons() throws Exception {
    List<ProcessHandle> daemons;
    try (Stream<Path> files = Files.walk(project.resolve("home/daemon"))) {
      daemons =
          files
              .map(file -> DAEMON_LOG.matcher(file.getFileName().toString()))
              .filter(Matcher::matches)
              .flatMap(name -> ProcessHandle.of(Long.parseLong(name.group(1))).stream())
              .toList();
    }
    gradle(0, "--stop");
    assertFalse(daemons.isEmpty());
    for (ProcessHandle daemon : daemons) {
      daemon.onExit().get(1, TimeUnit.MINUTES);
    }
  }
}
