package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user's Maven build under initwatch, with its tests in a Surefire fork. */
class MavenSampleIT {
  @TempDir Path project;

  @BeforeEach
  void copyTheProject() throws Exception {
    Samples.build("maven", project, "cp -r \"$SRC\"/pom.xml \"$SRC\"/src .");
  }

  private Product.Result build(String options, String tests) throws Exception {
    return Product.execute(
        project,
        Map.of(
            "JAVA_HOME", System.getProperty("java.home"), "MAVEN_OPTS", "-XX:TieredStopAtLevel=1"),
        Product.join(
            Product.join(List.of(Product.LAUNCHER, "run"), List.of(options.split(" ", -1))),
            List.of(
                "--",
                "mvn",
                "-B",
                "-q",
                "-o",
                "-Dmaven.repo.local=" + System.getProperty("initwatch.repository"),
                "-Dtest=" + tests,
                "test")));
  }

  @Tag("long-runs")
  @Test
  void itFailsOnAHazardPassesWithItsBaselineAndFailsOnASecondHazard() throws Exception {
    Product.Result first = build("--fail-on hazard --log first", "StockTest");
    assertEquals(66, first.status(), first.toString());
    assertContains(
        first.err(), "HAZARD lock-order", "shop.StockTest.shippingLeavesTheRestAvailable");

    Product.initwatch(project, "analyze", "--write-baseline", "known", "first");
    Product.Result accepted =
        build("--fail-on hazard --baseline known --log accepted", "StockTest");
    assertEquals(0, accepted.status(), accepted.toString());
    assertContains(accepted.err(), "accepted by known:4");

    Product.Result second =
        build("--fail-on hazard --baseline known --log second", "StockTest,PricesTest");
    assertEquals(66, second.status(), second.toString());
    assertContains(
        second.err(), "accepted by known:4", "shop.PricesTest.aRaiseShowsInTheNextQuote");
    assertFalse(second.err().contains("StockTest"), second.err());
  }

  // No time limit is given to Surefire or to initwatch, so only the verdict can end this build.
  @Tag("long-runs")
  @Test
  void aHungForkFailsTheBuildWithTheReportAndTheTestsName() throws Exception {
    Product.Result hung = build("--log log --junit r.xml", "CatalogueTest");

    assertEquals(66, hung.status(), hung.toString());
    assertContains(hung.err(), "DEADLOCK init-cycle", "shop.Catalogue");
    assertContains(
        Files.readString(project.resolve("r.xml")),
        "<failure message=\"In shop.CatalogueTest.theCatalogueHasAnItem: ");
  }
}
