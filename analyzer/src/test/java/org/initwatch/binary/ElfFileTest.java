package org.initwatch.binary;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.initwatch.Damage;
import org.initwatch.event.Printable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ElfFileTest {
  /** Every JDK has it, and it is small. */
  private static final Path LIBRARY = Path.of(System.getProperty("java.home"), "lib/libjimage.so");

  private static final String FUNCTION = "JIMAGE_Open";

  @Test
  void anIntactLibraryGivesItsSymbolsNeedsAndFrameRules() {
    ElfFile elf = ElfFile.open(LIBRARY);
    long address = elf.exported(FUNCTION).address();

    assertEquals(FUNCTION, elf.symbolAt(address + 1).name());
    assertNull(elf.exported("no_such_function"));
    assertTrue(elf.needed().contains("libc.so.6"));
    assertEquals(
        new FrameRules.Rule(FrameRules.Kind.REGISTER_PLUS, 7, 8),
        FrameRules.at(elf, address).base());
  }

  @Test
  void whatIsNotAnElfFileIsNotOpened(@TempDir Path folder) throws IOException {
    assertNull(ElfFile.open(Files.createFile(folder.resolve("empty"))));
    assertNull(ElfFile.open(Files.writeString(folder.resolve("script"), "#!/bin/sh\n")));
    assertNull(ElfFile.open(folder));
    assertNull(ElfFile.open(folder.resolve("missing")));
  }

  @Property(seed = "1", tries = 800)
  void aDamagedLibraryAnswersEveryQuestionWithLess(@ForAll Random random) throws IOException {
    byte[] intact = Files.readAllBytes(LIBRARY);
    ElfFile original = new ElfFile(ByteBuffer.wrap(intact), 0);
    long function = original.exported(FUNCTION).address();
    // The headers and symbols, a table that a program header names, or the section headers.
    List<Long> targets = new ArrayList<>(List.of(0L, 0L, original.bytes().u64(40)));
    original.segments().forEach(segment -> targets.add(segment.offset()));
    int from = targets.get(random.nextInt(targets.size())).intValue();
    int until = Math.min(intact.length, from + (64 << random.nextInt(10)));
    byte[] bytes = Damage.to(intact, from, until, random);

    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          ElfFile elf = new ElfFile(ByteBuffer.wrap(bytes), 0);
          List<String> texts = new ArrayList<>(elf.needed());
          texts.addAll(elf.runPath());
          texts.addAll(elf.rpath());
          texts.add(elf.buildId() + elf.hasLineTable() + elf.firstAddress());
          texts.add(String.valueOf(elf.exported(FUNCTION)));
          for (int i = 0; i < 20; i++) {
            long address = i == 0 ? function : random.nextInt(intact.length);
            texts.add(elf.symbolAt(address) + elf.importAt(address & ~7) + elf.byteAt(address));
            FrameRules rules = FrameRules.at(elf, address);
            assertTrue(rules == null || rules.base().register() < FrameRules.COLUMNS);
          }
          texts.forEach(text -> assertEquals(Printable.of(text), text));
        });
  }
}
