package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tarball, unpacked outside the checkout, in a path with spaces, and made read-only. */
class PackageIT {
  private static final String NAME = "initwatch-" + System.getProperty("initwatch.version");
  private static final String PROCESSOR = System.getProperty("os.arch");
  private static final Path ARCHIVE =
      Product.HOME.resolveSibling(NAME + "-linux-" + PROCESSOR.replace("amd64", "x64") + ".tar.gz");

  @TempDir static Path root;
  private static Path home;

  @BeforeAll
  static void unpack() throws Exception {
    assertTrue(Files.exists(ARCHIVE), ARCHIVE + " is made by a build without -Dquick");
    home = root.resolve("odd place").resolve(NAME);
    expect(
        0,
        """
        mkdir 'odd place' && tar -C 'odd place' -xf "$ARCHIVE" && chmod -R a-w 'odd place'
        chmod 755 . && mkdir -m 1777 tmp
        """);
  }

  private static Product.Result expect(int status, String script) throws Exception {
    Product.Result result =
        Product.execute(
            root,
            Map.of("ARCHIVE", ARCHIVE.toString(), "P", home.toString(), "TMPDIR", root + "/tmp"),
            List.of("bash", "-ec", script));
    assertEquals(status, result.status(), result.toString());
    return result;
  }

  @Test
  void isSmallAndHasOneTopFolderWithItsNotices() throws Exception {
    assertTrue(Files.size(ARCHIVE) < 50 << 20);
    assertEquals(NAME + "\n", expect(0, "ls -A 'odd place'").out());
    assertEquals("", expect(0, "find \"$P\" -type l -lname '/*'").out());
    assertContains(
        expect(0, "cd \"$P\"; ls . licenses runtime/legal share/*/*").out(),
        "LICENSE",
        "LGPL-2.1.txt",
        "java.base",
        "share/bash-completion/completions:\ninitwatch",
        "share/source/launcher");
  }

  @Test
  void theNoticeNamesEveryLibraryInTheJar() throws Exception {
    String groups =
        "unzip -Z1 \"$P/lib/analyzer.jar\" '*/pom.xml' | cut -d/ -f3 | grep -v initwatch";
    assertContains(
        Files.readString(home.resolve("NOTICE")),
        expect(0, groups).out().lines().toArray(String[]::new));
  }

  @Test
  void namesTheFoundingLivelockWithNoJavaOnThePath() throws Exception {
    Case livelock = Case.named("ompt-openblas-livelock/hang");
    Product.Result result =
        livelock.execute(
            "env",
            "-uJAVA_HOME",
            "PATH=/nowhere",
            "TMPDIR=" + root + "/tmp",
            home + "/bin/initwatch",
            "run",
            "--");
    assertEquals(66, result.status(), result.toString());
    assertContains(result.err(), "DEADLOCK init-reentry", "libprofiler-sdk.so", "libomp");
  }

  @Test
  void passesItsDoctorThroughASymlinkForAnOrdinaryUserWithAnEmptyEnvironment() throws Exception {
    String report =
        expect(
                0,
                """
                ln -s "$P/bin/initwatch" link && link=$PWD/link && cd /
                $([ $UID != 0 ] || echo setpriv --reuid=65534 --regid=65534 --clear-groups) \\
                    env -i "$link" doctor
                """)
            .out();
    assertContains(report, "in " + home, ", bundled", "ok    self-test");
  }

  @Test
  void itsClassArchiveSurvivesTheMoveWhereTheRuntimeAllowsThat() throws Exception {
    String build = Files.readString(home.resolve("BUILD"));
    int feature = Integer.parseInt(build.replaceFirst("(?s)^runtime=[^\\n]* (\\d+)[.\\n].*", "$1"));
    Product.Result started =
        expect(
            0,
            """
            "$P/runtime/bin/java" -XX:SharedArchiveFile="$P/lib/analyzer.jsa" -Xlog:disable \\
                -XX:+UseSerialGC -Xmx512m -showversion -jar "$P/lib/analyzer.jar" --version
            """);
    assertEquals(feature >= 19, started.err().contains("sharing"), started.toString());
  }

  @Test
  void aCopyWithNewTimeStampsWorksWithoutAWordUntilItsPathHasAColon() throws Exception {
    Product.Result result =
        expect(3, "cp -R \"$P\" copy && exec copy/bin/initwatch run -- sh -c 'echo out; exit 3'");
    assertEquals(new Product.Result(3, "out\n", ""), result);
    assertContains(
        expect(3, "mv copy a:b && exec a:b/bin/initwatch run -- sh -c 'exit 3'").err(),
        "Java cannot run from a path with a colon");
  }

  @Test
  void theAgentsJarRefusesAnotherProcessorAndLetsTheProgramRun() throws Exception {
    String java = "\"" + System.getProperty("java.home") + "/bin/java\" -Dos.arch=riscv64 ";
    String refusal = "this jar was built for Linux " + PROCESSOR + ", and this is Linux riscv64";

    assertContains(
        expect(125, java + "-jar \"$P/lib/initwatch-agent.jar\" --version").err(), refusal);
    assertContains(
        expect(0, java + "-javaagent:\"$P/lib/initwatch-agent.jar\" -version").err(),
        refusal,
        "Runtime Environment");
  }

  @Tag("long-runs")
  @Test
  void aJvmGetsTheAgentFromAPathWithSpaces() throws Exception {
    Product.Result result =
        Case.named("jvm-monitor-native-mutex/hang")
            .execute(
                "env",
                "TMPDIR=" + root + "/tmp",
                home + "/bin/initwatch",
                "run",
                "--log",
                root + "/jvm",
                "--");
    assertEquals(66, result.status(), result.toString());
    assertContains(expect(0, "\"$P/bin/initwatch\" timeline jvm").out(), "System.load");
  }
}
