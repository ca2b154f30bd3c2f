package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A user's Maven build with the plugin, JaCoCo and its own argLine, and no initwatch installed. */
class MavenPluginIT {
  private static final String HAZARD = "HAZARD lock-order";

  @TempDir static Path repository;
  @TempDir Path scratch;
  private Path project;

  @BeforeAll
  static void install() throws Exception {
    PluginRepository.make(repository);
  }

  @BeforeEach
  void copyTheProject() throws Exception {
    project = scratch.resolve("my shop");
    Samples.build(
        "maven", project, "cp -r \"$SRC\"/src . && cp \"$SRC\"/pom-with-plugin.xml pom.xml");
  }

  private String maven(int status, String... arguments) throws Exception {
    Product.Result result =
        Product.execute(
            project,
            Map.of(
                "JAVA_HOME",
                System.getProperty("java.home"),
                "MAVEN_OPTS",
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"),
            Product.join(
                List.of("mvn", "-B", "-ntp", "-Dmaven.repo.local=" + repository),
                List.of(arguments)));
    assertEquals(status, result.status(), result.toString());
    return result.out() + result.err();
  }

  private void editPom(String from, String to) throws Exception {
    String pom = Files.readString(project.resolve("pom.xml"));
    assertContains(pom, from);
    Files.writeString(project.resolve("pom.xml"), pom.replace(from, to));
  }

  @Test
  void aHazardFailsTheBuildAndCoverageAndTheOwnArgLineAreKept() throws Exception {
    String output = maven(1, "verify", "-Dtest=StockTest,CurrencyTest");

    assertContains(
        output,
        "Tests run: 2, Failures: 0, Errors: 0",
        "shop.StockTest.shippingLeavesTheRestAvailable",
        "Stock.java:",
        "mvn initwatch:accept");
    assertEquals(1, output.lines().filter(line -> line.contains(HAZARD)).count(), output);
    assertContains(Files.readString(project.resolve("target/initwatch/report.html")), HAZARD);
    assertContains(
        Files.readString(project.resolve("target/site/jacoco/jacoco.csv")), "shop,shop,Stock,0,");
  }

  @Tag("long-runs")
  @Test
  void anAcceptedHazardPassesAndASecondOneFails() throws Exception {
    maven(1, "verify", "-Dtest=StockTest");
    maven(0, "initwatch:accept");
    assertContains(maven(0, "verify", "-Dtest=StockTest"), "initwatch.baseline:4");

    String second = maven(1, "verify", "-Dtest=StockTest,PricesTest", "-DreuseForks=false");
    assertContains(second, "2 test JVMs", "shop.PricesTest.aRaiseShowsInTheNextQuote");
    assertFalse(second.contains("matches no finding"), second);
  }

  @Tag("long-runs")
  @Test
  void aHealthyBuildPassesThoughTheLastOneFailed() throws Exception {
    assertContains(maven(0, "verify", "-Dtest=StockTest", "-Dinitwatch.failOn=deadlock"), HAZARD);
    assertContains(maven(0, "verify", "-Dtest=CurrencyTest"), "initwatch: clean");
    assertContains(maven(0, "initwatch:accept"), "Nothing new");
    assertFalse(Files.exists(project.resolve("initwatch.baseline")));
    assertContains(maven(0, "verify", "-DskipTests"), "No tests ran");
  }

  // No time limit is given to Surefire or to initwatch, so only the verdict can end this build.
  @Tag("long-runs")
  @Test
  void aHungForkEndsTheBuildWithTheReport() throws Exception {
    assertContains(
        maven(1, "verify", "-Dtest=CatalogueTest"),
        "DEADLOCK init-cycle",
        "shop.CatalogueTest.theCatalogueHasAnItem");
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0} {1}")
  @CsvSource({
    "<argLine>-Dshop.currency=EUR</argLine>, -Dunused",
    "'', -DargLine=-Dshop.currency=EUR"
  })
  void anArgLineThatIgnoresThePropertyStillGetsTheAgent(String setting, String option)
      throws Exception {
    editPom("<argLine>@{argLine} -Dshop.currency=EUR</argLine>", setting);
    assertContains(
        maven(1, "verify", "-Dtest=StockTest,CurrencyTest", option),
        "Tests run: 2, Failures: 0, Errors: 0",
        HAZARD);
  }

  @Tag("long-runs")
  @Test
  void testsThatWereNotWatchedFailALaterCheckUnlessItIsSkipped() throws Exception {
    maven(0, "test", "-Dtest=StockTest", "-DforkCount=0");
    assertContains(maven(1, "initwatch:check"), "watched none of them");
    maven(0, "verify", "-Dtest=StockTest", "-Dinitwatch.skip");
    assertTrue(Files.notExists(project.resolve("target/initwatch/report.json")));
  }

  @Tag("long-runs")
  @Test
  void aWatchedFailsafeDoesNotExcuseAnUnforkedSurefire() throws Exception {
    editPom("<argLine>@{argLine} -Dshop.currency=EUR</argLine>", "<forkCount>0</forkCount>");
    assertContains(
        maven(
            1,
            "test",
            "org.apache.maven.plugins:maven-failsafe-plugin:3.6.1:integration-test",
            "initwatch:check",
            "-Dtest=StockTest",
            "-Dit.test=PricesTest"),
        "watched none of them in surefire");
    assertEquals(1, project.resolve("target/initwatch/logs").toFile().list().length);
  }

  @Tag("long-runs")
  @Test
  void aLifecycleThatBeginsAgainKeepsTheLogs() throws Exception {
    assertContains(
        maven(1, "test", "initwatch:prepare-agent", "initwatch:check", "-Dtest=StockTest"), HAZARD);
  }

  @Tag("long-runs")
  @Test
  void aBadBaselineIsNamedWithItsLine() throws Exception {
    Files.writeString(project.resolve("initwatch.baseline"), "\nno-such-rule x\n");
    assertContains(
        maven(1, "verify", "-Dtest=CurrencyTest"), "initwatch.baseline, line 2", "no-such-rule");
  }
}
