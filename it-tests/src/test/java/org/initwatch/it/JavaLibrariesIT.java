package org.initwatch.it;

import static org.initwatch.it.JavaPrograms.jars;
import static org.initwatch.it.JavaPrograms.watch;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.initwatch.it.JavaPrograms.Watched;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real Java programs behave under initwatch as they do without it. */
@Tag("long-runs")
class JavaLibrariesIT {
  @TempDir Path scratch;

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "Sqlite, sqlite, 140, libsqlitejdbc, org.sqlite.SQLiteJDBCLoader",
    "Netty, netty, echo, libnetty_transport_native_epoll_x86_64.so, io.netty.",
    "Blas, bytedeco, 56.0, libjniopenblas.so, org.bytedeco.javacpp.Loader"
  })
  void aLibraryWithNativeCodeIsCleanAndItsLoadsAreInTheTimeline(
      String program, String jars, String output, String library, String loader) throws Exception {
    Watched run = watch(scratch, java(program, jars(jars)));
    run.assertVerdict("clean");
    assertEquals(output + "\n", run.result().out(), run.result().toString());
    assertEquals(0, run.result().status());

    String timeline = Product.initwatch(scratch, "timeline", "log").out();
    String name = "\\(\"[^\"]*" + Pattern.quote(library) + "[^\"]*\"\\)";
    String nested =
        "\\d  ( *)System.load"
            + name
            + " from "
            + Pattern.quote(loader)
            + ".*\n.*\\d  \\1  dlopen"
            + name;
    assertTrue(Pattern.compile(nested).matcher(timeline).find(), timeline);
  }

  @Test
  void javacWritesTheSameClassFile() throws Exception {
    String source = JavaPrograms.SOURCES.resolve("java17/Threads.java").toString();
    Watched run = watch(scratch, List.of("javac", "-d", ".", source));
    run.assertVerdict("clean");
    assertEquals(new Product.Result(0, "", ""), run.result());
    assertArrayEquals(
        Files.readAllBytes(JavaPrograms.folder().resolve("Threads.class")),
        Files.readAllBytes(scratch.resolve("Threads.class")));
  }

  @Test
  void jacocoAndMockitoWorkBesideTheAgent() throws Exception {
    String libraries = jars("mockito", "byte-buddy", "objenesis");
    String jacoco = "-javaagent:" + jars("org.jacoco.agent") + "=includes=Mocking*,destfile=";
    String mockito = "-javaagent:" + jars("mockito-core");
    Product.execute(scratch, Map.of(), java("Mocking", libraries, jacoco + "plain.exec", mockito));
    Watched run = watch(scratch, java("Mocking", libraries, jacoco + "watched.exec", mockito));

    run.assertVerdict("clean");
    assertEquals("real mocked real\n", run.result().out(), run.result().toString());
    assertEquals(coverage("plain.exec"), coverage("watched.exec"));
  }

  @Test
  void underSurefireEachFindingNamesItsTest() throws Exception {
    Product.shell(scratch, "cp -r '" + JavaPrograms.SOURCES + "/surefire/.' .");
    String repository = "-Dmaven.repo.local=" + System.getProperty("initwatch.repository");
    Watched run = watch(scratch, List.of("mvn", "-B", "-o", "-q", repository, "test"));

    assertEquals(66, run.result().status(), run.result().toString());
    JsonNode findings = run.report().get("findings");
    assertEquals(2, findings.size(), run.result().toString());
    assertContains(findings.get(0).toString(), "deadlock", "sample.LateTest.hangs\"");
    assertContains(findings.get(1).toString(), "hazard", "sample.EarlyTest.passesByLuck\"");
  }

  /** A class's checksum, name and probes, as JaCoCo stored them. */
  private String coverage(String file) throws Exception {
    String data = Files.readString(scratch.resolve(file), StandardCharsets.ISO_8859_1);
    String name = "Mocking$Meter";
    int at = data.indexOf("\0" + (char) name.length() + name);
    assertTrue(at > 0, file + " has no data for the class");
    return data.substring(at - Long.BYTES, at + name.length() + 4);
  }

  private List<String> java(String program, String jars, String... options) throws Exception {
    return Product.join(
        Product.join(List.of("java"), List.of(options)),
        List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-Dorg.bytedeco.javacpp.cachedir=" + scratch.resolve("javacpp"),
            "-cp",
            JavaPrograms.folder() + ":" + jars,
            program));
  }
}
