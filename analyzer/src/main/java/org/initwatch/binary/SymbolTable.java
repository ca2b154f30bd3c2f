package org.initwatch.binary;

import java.util.stream.LongStream;
import org.initwatch.binary.ElfFile.Symbol;
import org.jspecify.annotations.Nullable;

/** One table of symbols. {@code offset} and {@code names} are places in the file. */
record SymbolTable(ElfBytes bytes, long offset, long count, long names) {
  Symbol get(long index) {
    long at = entry(index);
    return new Symbol(
        bytes.text(names + bytes.u32(at)),
        bytes.u64(at + Elf.ST_VALUE),
        bytes.u64(at + Elf.ST_SIZE));
  }

  boolean defines(long index, String name) {
    return isDefined(index) && bytes.text(names + bytes.u32(entry(index))).equals(name);
  }

  @Nullable Symbol named(String name) {
    return LongStream.range(0, count)
        .filter(index -> defines(index, name))
        .mapToObj(this::get)
        .findFirst()
        .orElse(null);
  }

  @Nullable Symbol covering(long address) {
    Symbol best = null;
    for (long i = 0; i < count; i++) {
      long at = entry(i);
      if (Long.compareUnsigned(address - bytes.u64(at + Elf.ST_VALUE), bytes.u64(at + Elf.ST_SIZE))
              < 0
          && isDefined(i)
          && (bytes.u8(at + Elf.ST_INFO) & Elf.STT_MASK) != Elf.STT_TLS) {
        Symbol symbol = get(i);
        // Of aliases such as __pthread_once and pthread_once, the shortest is the public one.
        best = best == null || symbol.name().length() < best.name().length() ? symbol : best;
      }
    }
    return best;
  }

  private boolean isDefined(long index) {
    return bytes.u16(entry(index) + Elf.ST_SHNDX) != 0;
  }

  private long entry(long index) {
    return offset + index * Elf.SYM_BYTES;
  }
}
