package org.initwatch.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What initwatch stores, who can read it, and whom it talks to. */
class PrivacyIT {
  @TempDir Path scratch;
  private Steps steps;

  @BeforeEach
  void prepare() {
    steps = new Steps(scratch);
  }

  @Test
  void logsArePrivateUnderAnyUmaskAndHoldOnlyTheDocumentedVariables() throws Exception {
    steps.shell(
        """
        umask 0; export API_TOKEN=hush-hush MY_RANK=hush-hush OMP_TOOL=shown-value
        $IW run --log log -- $STEPS deadlock; $IW record --log log -- $STEPS processes=1; $IW analyze log
        """);
    StringBuilder stored = new StringBuilder();
    for (Path file : steps.files("log")) {
      assertTrue(
          PosixFilePermissions.toString(Files.getPosixFilePermissions(file)).endsWith("------"),
          file.toString());
      stored.append(Files.isDirectory(file) ? "" : Files.readString(file, ISO_8859_1));
    }
    assertTrue(stored.indexOf("OMP_TOOL=shown-value") >= 0);
    assertEquals(-1, stored.indexOf("hush-hush"));
  }

  @Test
  void everyLoggedVariableIsInTheManual() throws IOException {
    String sources =
        Files.readString(Product.CHECKOUT.resolve("native-shim/launcher/log_folder.c"))
            + Files.readString(Product.CHECKOUT.resolve("native-shim/src/base/base.h"));
    String[] names =
        Pattern.compile("\"(?!NAME=)([A-Z0-9_]+)=\"")
            .matcher(sources)
            .results()
            .map(name -> "`" + name.group(1) + "`")
            .toArray(String[]::new);
    assertTrue(names.length > 10);
    assertContains(Files.readString(Product.CHECKOUT.resolve("docs/safety.md")), names);
  }

  @Test
  void nothingTemporaryIsLeftButTheNamedLogOfAFinding() throws Exception {
    Steps.assertUnharmed(steps.shell("$IW run -- $STEPS loads=10"));
    // A deadlock has the watcher unpack JNR's library, which the file size limit cuts short.
    Steps.assertDeadlock(steps.shell("$IW run --log log -- $STEPS deadlock"));
    steps.shell(
        "$IW record --log small -- timeout -s KILL 1 $STEPS deadlock; ulimit -f 20; $IW analyze small | cat");
    assertEquals(List.of(), steps.files("tmp"));

    Product.Result found = steps.shell("$IW run -- $STEPS deadlock");
    Path kept = steps.files("tmp").get(0);
    assertContains(found.err(), "the log is kept in " + kept.toRealPath());
    assertTrue(steps.files("tmp").stream().allMatch(file -> file.startsWith(kept)));
  }

  // Left to itself, Chronicle makes $TMPDIR/target if no folder above the working one has a target.
  @Test
  void chronicleMakesNoFoldersOfItsOwn() throws Exception {
    Steps.assertUnharmed(steps.shell("cd / && $IW run -- $STEPS loads=10"));
    assertEquals(List.of(), steps.files("tmp"));
  }

  @Test
  void noCommandTalksToTheNetworkOrReadsChroniclesSettings() throws Exception {
    Files.writeString(scratch.resolve("system.properties"), "chronicle.analytics.disable=false\n");
    Files.writeString(
        scratch.resolve("script"),
        """
        $IW run --log log --html page -- $STEPS deadlock
        $IW record --log log -- $STEPS
        $IW analyze log
        """);
    Steps.assertDeadlock(
        steps.shell(
            "strace -f --seccomp-bpf -qq -e trace=%network,openat -e signal=none -o calls bash script"));

    List<String> calls = Files.readAllLines(scratch.resolve("calls"), ISO_8859_1);
    assertTrue(calls.stream().anyMatch(call -> call.contains(".cq4")));
    // The JDK makes and closes a socket to learn whether there is IPv6, and glibc asks its local
    // name cache for the user's name.
    assertEquals(
        List.of(),
        calls.stream()
            .filter(
                call ->
                    call.matches(
                        ".*(\\b(bind|listen|sendto|sendm?msg)\\(.*AF_INET|connect\\((?!.*/nscd/)|system\\.properties).*"))
            .toList());
  }

  @Test
  void chroniclesAnalyticsAreNotEvenInstalled() throws IOException {
    try (ZipFile jar = new ZipFile(Product.HOME.resolve("lib/analyzer.jar").toFile())) {
      assertTrue(
          jar.stream()
              .anyMatch(entry -> entry.getName().startsWith("net/openhft/chronicle/queue/")));
      assertFalse(
          jar.stream()
              .anyMatch(entry -> entry.getName().startsWith("net/openhft/chronicle/analytics/")));
    }
  }
}
