package org.initwatch.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.initwatch.it.CoreFiles.assertDeadlock;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A core as it arrives: compressed, cut off, or without its libraries. */
class CoreFilesIT {
  private static final String SECRET = "hush-hush";

  @TempDir Path scratch;
  private CoreFiles cores;

  @BeforeEach
  void prepare() {
    cores = new CoreFiles(scratch);
  }

  private void makeCore(String... libraryFlags) throws Exception {
    cores.buildSample("app", libraryFlags);
    try (Product.Running hung =
        cores.startStuck(2, "env", "TOKEN=" + SECRET, "app/office", SECRET, "cycle")) {
      cores.byGcore(hung, "hung");
    }
  }

  private void shell(String script) throws Exception {
    Product.Result result = Product.shell(scratch, "set -e; " + script);
    assertEquals(0, result.status(), result.toString());
  }

  private static void assertWhole(Scenarios.Outcome outcome) {
    assertDeadlock(outcome);
    assertContains(outcome.result().out(), "ledger_credit", "ledger.c:", "office.c:");
  }

  private static void assertWarns(Scenarios.Outcome outcome, String... words) {
    assertFalse(outcome.report().get("complete").asBoolean());
    assertTrue(outcome.result().out().startsWith("initwatch: not seen: "), outcome.result().out());
    assertContains(outcome.result().out(), words);
  }

  @Test
  void compressionChangesNothingAndLeavesNoFile() throws Exception {
    makeCore();
    Scenarios.Outcome plain = cores.analyze("hung");
    assertWhole(plain);
    assertTrue(plain.report().get("complete").asBoolean(), plain.result().out());
    shell("mkdir tmp packed");

    for (String tool : List.of("gzip -1", "zstd", "zstd --long=28", "pzstd", "xz -0")) {
      shell(tool + " -c <hung >packed/hung");
      assertEquals(
          plain.result(), Product.shell(scratch, "TMPDIR=tmp $IW analyze packed/hung"), tool);
    }
    assertEquals(0, scratch.resolve("tmp").toFile().list().length);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cat", "zstd"})
  void aCutCoreOfGcoresSaysThatItsThreadsAreLost(String tool) throws Exception {
    makeCore();
    shell(tool + " <hung >whole; head -c $(($(stat -c %s whole) * 3 / 4)) whole >cut");

    assertWarns(cores.analyze("cut"), "cut is truncated", "the threads of cut are lost");
    assertEquals(125, cores.analyze("--require-complete", "cut").result().status());
  }

  @Test
  void aCutCoreOfTheKernelsGivesWhatIsLeft() throws Exception {
    cores.buildSample("app");
    try (Product.Running hung = cores.startStuck(2, "app/office", "cycle")) {
      // That is the main thread's stack.
      shell("head -c -65536 " + cores.byKernel(hung, true) + " >cut");
    }

    assertWarns(
        cores.analyze("cut"), "cut is truncated", "ledger_audit", "waits for mutex accounts");
  }

  @Test
  void aCoreWithoutChangedPagesSaysSoAndTakesNoVariableFromAFile() throws Exception {
    cores.buildSample("app");
    try (Product.Running hung = cores.startStuck(2, "app/office", "cycle")) {
      Files.writeString(Path.of("/proc/" + hung.process().pid() + "/coredump_filter"), "0x10");
      cores.byGcore(hung, "bare");
    }

    assertWarns(
        cores.analyze("bare"), "bare has no stacks or variables", "a futex that cannot be read");
  }

  @Test
  void aMissingLibraryIsNamedAndFoundUnderASysroot() throws Exception {
    makeCore();
    shell(
        "mkdir -p \"root$PWD\" loose/a/b; cp app/office loose/a; cp app/libledger.so loose/a/b/libledger-1.so.0; cp app/libplugin.so loose; mv app \"root$PWD\"");

    assertWarns(
        cores.analyze("hung"), "app/libledger.so is missing; its build id is ", "--sysroot");
    for (String sysroot : List.of("root", "loose")) {
      Scenarios.Outcome outcome = cores.analyze("--sysroot", sysroot, "hung");
      assertWhole(outcome);
      assertTrue(outcome.report().get("complete").asBoolean(), outcome.result().out());
      assertContains(outcome.result().err(), "this machine's matching copy", "libc.so.6");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "-Wl,--build-id | -DPARTIES=3 | its build id is",
        "-Wl,--build-id=none | -O0 | its headers differ"
      })
  void aLibraryOfAnotherBuildIsNamedAndNotUsed(String id, String change, String reason)
      throws Exception {
    makeCore(id);
    cores.buildSample("app", id, change);
    Scenarios.Outcome outcome = cores.analyze("hung");

    assertWarns(outcome, "libledger.so is of another build than the core's", reason);
    assertFalse(outcome.result().out().contains("ledger.c"), outcome.result().out());
  }

  @Test
  void aLibraryWithoutABuildIdIsUsedAndNamedEvenIfItWasStrippedSince() throws Exception {
    makeCore("-Wl,--build-id=none");
    shell("strip app/libledger.so");
    Scenarios.Outcome outcome = cores.analyze("hung");

    assertDeadlock(outcome);
    assertWarns(outcome, "was checked against the core: libledger.so", "ledger_credit");
  }

  @Test
  void theLogGivesTheSameReportWithoutTheCoreOrItsMemory() throws Exception {
    makeCore();
    assertContains(Files.readString(scratch.resolve("hung"), ISO_8859_1), SECRET);
    Scenarios.Outcome first = cores.analyze("--log", "log", "hung");
    String id =
        Product.shell(scratch, "readelf -n app/libledger.so | sed -n 's/.*Build ID: //p'").out();
    shell("rm -r hung app");

    assertWhole(first);
    assertEquals(first, cores.analyze("log"));
    assertContains(Product.initwatch(scratch, "libs", "log").out(), "app/libledger.so " + id);
    StringBuilder stored = new StringBuilder();
    try (Stream<Path> files = Files.walk(scratch.resolve("log"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        stored.append(Files.readString(file, ISO_8859_1));
      }
    }
    assertTrue(stored.length() < 20_000, stored.length() + " bytes");
    assertEquals(-1, stored.indexOf(SECRET));
  }

  @Test
  void anUnreadableCoreDoesNotHideAnothersDeadlock() throws Exception {
    makeCore();
    shell(": >empty");
    Scenarios.Outcome outcome = cores.analyze("empty", "hung");

    assertWhole(outcome);
    assertWarns(outcome, "empty is empty");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "echo text >x; x; x is neither a core file nor a folder with a log",
        "echo text | gzip >x; x; x is neither a core file",
        "cp /bin/true x; x; x is a program or a library",
        "head -c 20 /bin/true >x; x; x is truncated after 20 bytes",
        "printf '\\4\\42\\115\\30' >x; x; Unpack it with lz4 -d",
        "echo text | gzip | head -c 5 >x; x; x is truncated within the header",
        "cp /bin/true core.1; --json core.1 core.2; core.1 seems to be a core",
        "touch x; --sysroot nowhere x; --sysroot takes a folder, and nowhere is none",
        "$IW record --log x -- true; --log y x; --log is for a core file",
        "true; x; there is no such folder or file"
      })
  void badInputGetsOneLine(String making, String arguments, String words) throws Exception {
    shell(making);
    Product.Result result = Product.shell(scratch, "$IW analyze " + arguments);

    assertEquals(125, result.status(), result.toString());
    assertEquals(1, result.err().lines().count(), result.toString());
    assertContains(result.err(), words);
  }
}
