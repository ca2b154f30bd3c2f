package org.initwatch.binary;

import java.nio.ByteBuffer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The sections of an ELF file. They are not loaded, so a copy of memory has none. */
final class Sections {
  private static final int SHT_SYMTAB = 2;
  private static final int SHT_NOTE = 7;

  private final ElfBytes bytes;

  /** The name of an object's debug file, and the CRC-32 of all of that file. */
  record DebugLink(String name, long checksum) {}

  Sections(ElfBytes bytes) {
    this.bytes = bytes;
  }

  boolean hasLineTable() {
    return named(name -> name.endsWith("debug_line")).findAny().isPresent();
  }

  /** Zero if there is none of that name. */
  long addressOf(String name) {
    return named(name::equals).map(at -> bytes.u64(at + Elf.SH_ADDR)).findFirst().orElse(0);
  }

  /** The table that stripping removes. */
  SymbolTable symbols() {
    return ofType(SHT_SYMTAB)
        .mapToObj(
            at ->
                new SymbolTable(
                    bytes,
                    offsetOf(at),
                    Math.min(sizeOf(at), bytes.size()) / Elf.SYM_BYTES,
                    offsetOf(header(bytes.u32(at + Elf.SH_LINK)))))
        .findFirst()
        .orElseGet(() -> new SymbolTable(bytes, 0, 0, 0));
  }

  /** In hexadecimal, or empty. */
  String buildId() {
    return ofType(SHT_NOTE)
        .mapToObj(at -> bytes.buildIdIn(offsetOf(at), sizeOf(at)))
        .filter(id -> !id.isEmpty())
        .findFirst()
        .orElse("");
  }

  @Nullable DebugLink debugLink() {
    return named(".gnu_debuglink"::equals)
        .mapToObj(
            at ->
                new DebugLink(
                    bytes.text(offsetOf(at)), bytes.u32(offsetOf(at) + sizeOf(at) - Integer.BYTES)))
        .findFirst()
        .orElse(null);
  }

  /** Empty if there is none of that name, or it does not fit in the file. */
  ByteBuffer contentOf(String name) {
    return named(name::equals)
        .mapToObj(at -> bytes.slice(offsetOf(at), sizeOf(at)))
        .findFirst()
        .orElseGet(() -> ByteBuffer.allocate(0));
  }

  private LongStream named(Predicate<String> name) {
    long names = offsetOf(header(bytes.u16(Elf.E_SHSTRNDX)));
    return headers().filter(at -> name.test(bytes.text(names + bytes.u32(at))));
  }

  private LongStream ofType(int type) {
    return headers().filter(at -> bytes.u32(at + Elf.SH_TYPE) == type);
  }

  private LongStream headers() {
    return LongStream.range(0, bytes.u16(Elf.E_SHNUM)).map(this::header);
  }

  private long header(long index) {
    return bytes.u64(Elf.E_SHOFF) + Elf.SHDR_BYTES * index;
  }

  private long offsetOf(long header) {
    return bytes.u64(header + Elf.SH_OFFSET);
  }

  private long sizeOf(long header) {
    return bytes.u64(header + Elf.SH_SIZE);
  }
}
