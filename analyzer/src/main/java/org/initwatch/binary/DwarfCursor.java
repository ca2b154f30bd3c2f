package org.initwatch.binary;

/** Reads DWARF's encodings from a place in an ELF file. Past the end it reads zeros. */
final class DwarfCursor {
  private final ElfBytes bytes;
  private final long addressOfOffsetZero;
  long offset;

  DwarfCursor(ElfFile elf, long address) {
    this.bytes = elf.bytes();
    this.offset = elf.offsetOf(address);
    this.addressOfOffsetZero = address - offset;
  }

  long address() {
    return offset + addressOfOffsetZero;
  }

  boolean isBefore(long endOffset) {
    return offset < endOffset && bytes.fits(offset, 1);
  }

  int u8() {
    return bytes.u8(offset++);
  }

  int u16() {
    return bytes.u16((offset += 2) - 2);
  }

  long u32() {
    return bytes.u32((offset += 4) - 4);
  }

  long u64() {
    return bytes.u64((offset += 8) - 8);
  }

  long unsigned() {
    return leb128(false);
  }

  long signed() {
    return leb128(true);
  }

  private long leb128(boolean signed) {
    long value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      int part = u8();
      value |= (long) (part & 0x7f) << shift;
      if (part < 0x80) {
        return signed && part >= 0x40 && shift < 57 ? value | (-1L << (shift + 7)) : value;
      }
    }
    return value;
  }

  /** A pointer in one of the DW_EH_PE encodings. */
  long pointer(int encoding) {
    long relativeTo = (encoding & 0x70) == 0x10 ? address() : 0;
    return relativeTo
        + switch (encoding & 0x0f) {
          case 0x01 -> unsigned();
          case 0x02 -> u16();
          case 0x03 -> u32();
          case 0x09 -> signed();
          case 0x0a -> (short) u16();
          case 0x0b -> (int) u32();
          default -> u64();
        };
  }
}
