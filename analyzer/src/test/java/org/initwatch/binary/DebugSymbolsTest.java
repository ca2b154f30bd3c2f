package org.initwatch.binary;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.initwatch.Damage;
import org.initwatch.event.Printable;
import org.initwatch.process.TinyLibrary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class DebugSymbolsTest {
  private static final String SOURCE = "static int NAME(void) { return 1; } void *entry = NAME;";
  private static final String LIBRARY = "opt/libv.so";
  private static final String BY_ID = "usr/lib/debug/.build-id/ab/cdef01.debug";

  @TempDir Path root;
  private long address;

  /** Leaves the stripped library, and its debug file as {@code v.debug}, where none is sought. */
  private void build(String function, String buildId) throws Exception {
    TinyLibrary whole =
        TinyLibrary.compile(
            root, "whole", SOURCE, "-g", "-DNAME=" + function, "-Wl,--build-id=" + buildId);
    address = whole.elf().defined(function).address();
    shell("mkdir -p opt; objcopy --only-keep-debug whole v.debug");
    shell("objcopy -S --add-gnu-debuglink=v.debug whole " + LIBRARY);
  }

  private void shell(String script) throws Exception {
    Process shell =
        new ProcessBuilder("sh", "-ec", script)
            .directory(root.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, shell.waitFor(), output);
  }

  private void embed(String packing) throws Exception {
    shell(packing + " >packed; objcopy --add-section .gnu_debugdata=packed " + LIBRARY);
  }

  private DebugSymbols symbols() {
    ElfFile stripped = ElfFile.open(root.resolve(LIBRARY));
    assertNull(stripped.symbolAt(address));
    return new DebugSymbols(
        stripped, new DebugSearch("/" + LIBRARY, List.of(root.toString()), ElfFile::open));
  }

  @ParameterizedTest
  @CsvSource({
    "0xabcdef01, " + BY_ID,
    "sha1, opt/v.debug",
    "none, opt/.debug/v.debug",
    "none, usr/lib/debug/opt/v.debug"
  })
  void aDebugFileIsFoundInEachOfItsPlaces(String buildId, String place) throws Exception {
    build("hidden", buildId);
    assertEquals("", symbols().nameAt(address));

    shell("install -D v.debug " + place);
    assertEquals("hidden", symbols().nameAt(address));
    assertEquals(root.resolve(place), symbols().file());
  }

  @ParameterizedTest
  @CsvSource({"sha1, 0xabcdef01", "none, 0xabcdef01", "none, none", "sha1, none"})
  void oneOfAnotherBuildIsPassedOver(String staleId, String buildId) throws Exception {
    build("former", staleId);
    long formerAddress = address;
    shell("install -D v.debug " + BY_ID + "; install -D v.debug opt/v.debug");
    build("hidden", buildId);
    assertEquals(formerAddress, address);
    assertEquals("", symbols().nameAt(address));
    assertNull(symbols().file());

    shell("install -D v.debug opt/.debug/v.debug");
    assertEquals("hidden", symbols().nameAt(address));
  }

  @Test
  void oneWithLinesWinsOverOneThatIsCutShortOrHasOnlyNames() throws Exception {
    build("hidden", "0xabcdef01");
    shell("install -D v.debug " + BY_ID + "; truncate -s 1500 " + BY_ID);
    shell("objcopy -g whole opt/v.debug");
    assertEquals(root.resolve("opt/v.debug"), symbols().file());

    shell("install -D v.debug opt/.debug/v.debug");
    assertEquals(root.resolve("opt/.debug/v.debug"), symbols().file());
  }

  @Test
  void miniDebugInfoGivesNamesAndIsUnpackedOnce() throws Exception {
    build("hidden", "sha1");
    embed("xz <v.debug");
    assertEquals("hidden", symbols().nameAt(address));

    MiniDebugInfo embedded = ElfFile.open(root.resolve(LIBRARY)).miniDebugInfo();
    assertSame(embedded.symbolAt(address), embedded.symbolAt(address));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "xz <v.debug | head -c -20",
        "cat v.debug",
        "(cat v.debug; head -c 33M /dev/zero) | xz -0",
        "xz --lzma2=dict=96M,mf=hc3 <v.debug"
      })
  void miniDebugInfoThatIsDamagedOrTooLargeGivesNone(String packing) throws Exception {
    build("hidden", "sha1");
    embed(packing);
    assertEquals("", symbols().nameAt(address));
  }

  @Test
  void damageToEitherFileGivesLessAndNeverThrows() throws Exception {
    build("hidden", "sha1");
    embed("xz -0 <v.debug");
    byte[] library = Files.readAllBytes(root.resolve(LIBRARY));
    byte[] debug = Files.readAllBytes(root.resolve("v.debug"));
    Random random = new Random(1);
    int named = 0;
    int tries = 1000;
    for (int i = 0; i < tries; i++) {
      // What is not loaded comes last.
      byte[] object = Damage.to(library, library.length - 2500, library.length, random);
      ElfFile separate = new ElfFile(ByteBuffer.wrap(Damage.to(debug, random)), 0);
      List<String> roots = i % 2 == 0 ? List.of() : List.of(DebugSearch.OWN_ROOT);
      String name =
          new DebugSymbols(
                  new ElfFile(ByteBuffer.wrap(object), 0),
                  new DebugSearch("/" + LIBRARY, roots, path -> separate))
              .nameAt(address);
      assertEquals(Printable.of(name), name);
      named += name.equals("hidden") ? 1 : 0;
    }
    assertTrue(named > 0 && named < tries, named + " were named");
  }
}
