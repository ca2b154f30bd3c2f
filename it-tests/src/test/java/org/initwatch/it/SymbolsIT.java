package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names and lines of a stripped library come from its debug file, and change nothing else. */
class SymbolsIT {
  private static final String COMPILE = "gcc -g -shared -fPIC -pthread \"$SRC/vault.c\" ";

  @TempDir Path scratch;

  /** The debug file is left in {@code away}, and one of another build stands in its place. */
  private void build(String flags) throws Exception {
    Samples.build(
        "stripped",
        scratch,
        String.join(
            "\n",
            "mkdir away lib",
            COMPILE + flags + " -Ddeposit=former -Ddoor_lock=former_lock -o former",
            "objcopy --only-keep-debug former lib/vault.debug",
            COMPILE + flags + " -o whole",
            "objcopy --only-keep-debug --compress-debug-sections whole away/vault.debug",
            "objcopy -S --add-gnu-debuglink=away/vault.debug whole lib/libvault.so",
            "ln -s lib/libvault.so .",
            "gcc \"$SRC/main.c\" -o main -L. -lvault -Wl,-rpath,'$ORIGIN'"));
  }

  private Product.Result run(String options, String mode) throws Exception {
    return Product.shell(scratch, "$IW run --log log " + options + " -- ./main " + mode);
  }

  private static String oneLine(Product.Result result) {
    return result.err().replaceAll("\\s+", " ");
  }

  @Tag("long-runs")
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hang  | -fuse-ld=mold                    | 60  | deposit holds mutex door_lock | deposit in libvault.so (vault.c:24)
          lucky | -fuse-ld=lld -Wl,--build-id=none | 60  | deposit takes mutex door_lock | (vault.c:22)
          crash | -fuse-ld=lld                     | 60  | libvault.so constructor       | open_vault in libvault.so (vault.c:51)
          stall | -fuse-ld=gold                    | 1   | sleeps in pause               | await_customers in libvault.so (vault.c:45)
          """)
  void onlyTheRightDebugFileIsReadAndTheBaselineIsTheSameWithoutIt(
      String mode, String flags, String limit, String step, String place) throws Exception {
    build(flags);
    Product.Result without = run("--timeout " + limit + " --json without.json", mode);
    Files.move(scratch.resolve("away"), scratch.resolve("lib/.debug"));
    Product.Result with = run("--timeout " + limit + " --json with.json", mode);

    assertFalse(without.err().matches("(?s).*(former|vault\\.c).*"), without.toString());
    assertContains(oneLine(with), step, place);
    assertEquals(without.status(), with.status());
    assertEquals(identity("without.json"), identity("with.json"));
  }

  /** All that a baseline knows of the report's one finding. */
  private List<String> identity(String report) throws Exception {
    JsonNode findings = Product.json(scratch.resolve(report)).get("findings");
    assertEquals(1, findings.size());
    return Stream.of("rule", "fingerprint", "participants")
        .map(field -> findings.get(0).get(field).toString())
        .toList();
  }

  @Test
  void attachReadsMiniDebugInfoAndTheLogKeepsItsNames() throws Exception {
    build("-fuse-ld=lld");
    Samples.build(
        "stripped",
        scratch,
        "xz <away/vault.debug >packed; objcopy --add-section .gnu_debugdata=packed lib/libvault.so");
    try (Product.Running hung =
        Product.start(
            scratch, Map.of(), Product.join(AttachIT.INSPECTABLE, List.of("./main", "hang")))) {
      String pid = String.valueOf(hung.process().pid());
      Product.Result result =
          Product.initwatch(scratch, "attach", "--timeout", "60", "--log", "log", pid);
      Files.delete(scratch.resolve("lib/libvault.so"));

      assertContains(result.out(), "DEADLOCK", "withdraw in libvault.so", "mutex safe_lock");
      assertEquals(result.out(), Product.initwatch(scratch, "analyze", "log").out());
    }
  }

  // The shim finds such a library's extent by a table near its header, and lld's hash table is not.
  @Test
  void aLibraryLinkedForAFixedAddressHasItsHazardNamed() throws Exception {
    Samples.build(
        "stripped",
        scratch,
        String.join(
            "\n",
            "seq -f 'int export_%g;' 300 >exports.c",
            COMPILE + "exports.c -fuse-ld=lld -Wl,--image-base=0x10000000 -o libvault.so",
            "gcc \"$SRC/main.c\" -o main -L. -lvault -Wl,-rpath,'$ORIGIN'"));

    assertContains(oneLine(run("", "lucky")), "libvault.so: deposit takes mutex door_lock");
  }
}
