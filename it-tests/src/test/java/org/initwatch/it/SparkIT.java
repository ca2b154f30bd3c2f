package org.initwatch.it;

import static org.initwatch.it.JavaPrograms.AGENT;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/** The recipe of docs/clusters.md, on real Spark with two executors on loopback. */
@Tag("fleet")
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class SparkIT {
  @TempDir static Path home;
  @TempDir Path folder;

  @BeforeAll
  static void build() throws Exception {
    install(home);
  }

  // Spark's workers write into its home, so it gets one of its own.
  static void install(Path home) throws Exception {
    Path conda = Conda.install("spark", List.of("pyspark=4.1.2", "--no-deps"));
    Samples.build(
        "spark",
        home,
        """
        jars=$(dirname "$(find '%s/' -name 'spark-core_*.jar')")
        ln -s "$jars" "$jars/../bin" .
        javac -proc:none -cp 'jars/*' -d classes "$SRC/PriceJob.java"
        jar cf job.jar -C classes .
        """
            .formatted(conda));
  }

  private Product.Result submit(String mode) throws Exception {
    String script =
        """
        "$SPARK_HOME/bin/spark-submit" --master 'local-cluster[2,1,1024]' --class PriceJob \\
          --conf spark.ui.enabled=false --conf spark.task.maxFailures=2 \\
          --conf spark.scheduler.minRegisteredResourcesRatio=1 \\
          --conf "spark.executor.extraJavaOptions=-javaagent:$AGENT=on-deadlock=kill,hazards=off,text=$REPORTS/%h-%p.txt" \\
          --conf "spark.driver.extraJavaOptions=-javaagent:$AGENT=hazards=off,collect=$REPORTS" \\
          "$SPARK_HOME/job.jar" "$0"
        """;
    return Product.execute(
        folder,
        Map.of(
            "SPARK_HOME",
            home.toString(),
            "SPARK_SCALA_VERSION",
            "2.13",
            "SPARK_LOCAL_IP",
            "127.0.0.1",
            "JAVA_HOME",
            System.getProperty("java.home"),
            "TMPDIR",
            folder.toString(),
            "AGENT",
            AGENT,
            "REPORTS",
            folder + "/reports"),
        List.of("bash", "-c", script, mode));
  }

  @Test
  void aHealthyJobGivesItsResultAndNoWordOfOurs() throws Exception {
    Product.Result job = submit("healthy");
    assertEquals(0, job.status(), job.toString());
    assertContains(job.out(), "total 1000");
    assertFalse(job.err().contains("initwatch:"), job.err());
  }

  @Test
  void theDriverShowsWhyEachExecutorWasKilled() throws Exception {
    Product.Result job = submit("hang");
    assertNotEquals(0, job.status());
    assertContains(
        job.err(),
        "DEADLOCK init-cycle in java on executor 0 ",
        "DEADLOCK init-cycle in java on executor 1 ",
        "PriceJob$Rates",
        "PriceJob.java:");
    try (Stream<Path> reports = Files.list(folder.resolve("reports"))) {
      assertTrue(reports.filter(file -> file.toFile().length() > 0).count() >= 2);
    }
  }
}
