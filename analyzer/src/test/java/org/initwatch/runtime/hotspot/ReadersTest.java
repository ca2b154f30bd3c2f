package org.initwatch.runtime.hotspot;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.HexFormat;
import org.initwatch.process.Memory;
import org.initwatch.process.PagedMemory;
import org.initwatch.process.UnreadableMemoryException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadersTest {
  @ParameterizedTest
  @CsvSource({"17, 00, 0", "17, bf, 191", "17, c001, 256", "25, 01, 0", "25, c001, 191"})
  void packedIntsFollowTheCodingOfTheirRelease(int release, String bytes, int value) {
    assertEquals(value, new PackedInts(HexFormat.of().parseHex(bytes), release).next());
  }

  @Test
  void pagedMemoryReadsAcrossPagesAndStopsWhereTheMappingEnds() {
    PagedMemory memory = new PagedMemory(upTo(0x22000, 0));
    assertArrayEquals(new byte[] {-2, -1, 0, 1}, memory.bytes(0x20ffe, 4).array());
    assertEquals(2, memory.read(0x21ffe, new byte[4]));
  }

  @Test
  void pagedMemorySeesChangesOnlyOnceItIsRefreshed() {
    int[] added = {0};
    Memory changing = (address, into) -> upTo(0x22000, added[0]).read(address, into);
    PagedMemory memory = new PagedMemory(changing);
    assertEquals(5, memory.bytes(0x21005, 1).get(0));
    added[0] = 1;
    assertEquals(5, memory.bytes(0x21005, 1).get(0));
    memory.refresh(changing);
    assertEquals(6, memory.bytes(0x21005, 1).get(0));
  }

  @Test
  void onlyAFieldOfNullReadsAsNull() {
    PagedMemory memory = new PagedMemory((address, into) -> 0);
    assertEquals(0, memory.word(24));
    assertThrows(UnreadableMemoryException.class, () -> memory.word(0x21000));
  }

  @Test
  void aJvmWithoutTablesIsRefusedByName() {
    UnknownLayoutException refusal =
        assertThrows(
            UnknownLayoutException.class,
            () -> new VmStructs(new PagedMemory((address, into) -> 0), name -> 0));
    assertEquals("it does not describe gHotSpotVMStructs", refusal.getMessage());
  }

  /** Memory in which each byte is the low byte of its address, plus a constant. */
  private static Memory upTo(long end, int added) {
    return (address, into) -> {
      int count = (int) Math.max(0, Math.min(into.length, end - address));
      for (int i = 0; i < count; i++) {
        into[i] = (byte) (address + i + added);
      }
      return count;
    };
  }
}
