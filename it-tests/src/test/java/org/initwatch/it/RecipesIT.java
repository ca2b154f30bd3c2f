package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The recipes of docs/ci.md, other than Maven's. */
class RecipesIT {
  @TempDir Path folder;

  @BeforeEach
  void build() throws Exception {
    Samples.inversion(folder);
  }

  private Product.Result expect(int status, String script) throws Exception {
    Product.Result result = Product.shell(folder, "export TMPDIR=$PWD\n" + script);
    assertEquals(status, result.status(), result.toString());
    return result;
  }

  @Test
  void pytestPassesAndInitwatchFailsItForAHazardInAChild() throws Exception {
    Files.writeString(
        folder.resolve("test_ledger.py"),
        """
        import subprocess

        def test_transfer():
            subprocess.run(["./main", "lucky"], check=True)
        """);

    Product.Result result =
        expect(66, "$IW run --fail-on hazard --junit initwatch.xml -- /usr/bin/python3 -m pytest");

    assertContains(result.out(), "1 passed");
    assertContains(Files.readString(folder.resolve("initwatch.xml")), "failures=\"1\"");
  }

  @Test
  void ctestFailsTheTestThatHangsAndGoesOnToTheNext() throws Exception {
    Files.writeString(
        folder.resolve("CMakeLists.txt"),
        """
        cmake_minimum_required(VERSION 3.18)
        project(ledger NONE)
        enable_testing()
        find_program(INITWATCH initwatch REQUIRED)
        add_test(NAME hangs COMMAND ${INITWATCH} run --fail-on hazard -- ${CMAKE_SOURCE_DIR}/main hang)
        add_test(NAME works COMMAND ${INITWATCH} run --fail-on hazard -- ${CMAKE_SOURCE_DIR}/main fixed)
        """);

    Product.Result result =
        expect(8, "PATH=${IW%/*}:$PATH cmake -B build && cd build && ctest --output-on-failure");

    assertContains(
        result.out(), "DEADLOCK lock-cycle", "1 tests failed out of 2", "hangs (Failed)");
  }

  @Test
  void githubActionsGetsAnAnnotationAndASummaryAndNoCommandFromAName() throws Exception {
    Samples.build(
        "inversion",
        folder,
        "mkdir src; cp \"$SRC\"/locks.c src; gcc -g -shared -fPIC src/locks.c -o libledger.so.1");
    String actions =
        "export GITHUB_ACTIONS=true GITHUB_WORKSPACE=$(pwd -P) GITHUB_STEP_SUMMARY=$PWD/summary\n";

    assertEquals("", expect(0, actions + "$IW run -- ./main fixed").err());
    assertFalse(Files.exists(folder.resolve("summary")));
    Product.Result result =
        expect(
            66,
            actions + "$IW run --fail-on hazard --sarif r.sarif -- ./main lucky '##[error]<b>'");

    assertContains(result.err(), "\n::error file=src/locks.c,line=");
    assertFalse(result.err().contains("##["), result.err());
    assertContains(Files.readString(folder.resolve("summary")), "hazard lock-order", "&lt;b&gt;");
    assertEquals(
        "src/locks.c",
        Product.json(folder.resolve("r.sarif"))
            .at("/runs/0/results/0/locations/0/physicalLocation/artifactLocation/uri")
            .asText());
  }

  // A copy of the installation, since the checkout may be where another user cannot read it.
  @Test
  void aPackageBuildNeedsNoHomeNoEnvironmentAndNoRoot() throws Exception {
    Product.Result result =
        expect(
            66,
            """
            cp -a "${IW%/bin/*}" store; mkdir -m 777 build; chmod -R a+rX .
            [ $(id -u) = 0 ] && user='setpriv --reuid=65534 --regid=65534 --clear-groups'
            cd build
            $user env -i HOME=/homeless-shelter TMPDIR=$PWD ../store/bin/initwatch run \
              --fail-on hazard --log log -- ../main lucky
            """);

    assertContains(result.err(), "HAZARD lock-order");
    assertFalse(result.err().contains("not seen"), result.err());
  }
}
