package org.initwatch.binary;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.zip.CRC32;
import org.initwatch.event.Printable;

/** The numbers and texts of an ELF file, by offset. Outside the file, it reads zeros. */
final class ElfBytes {
  private static final int TEXT_LIMIT = 4096;
  private static final int NOTE_LIMIT = 64;
  private static final int BUILD_ID_LIMIT = 32;
  private static final int PIECE_BYTES = 1 << 16;

  private final ByteBuffer bytes;
  private long checksum = -1;

  ElfBytes(ByteBuffer bytes) {
    this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
  }

  int size() {
    return bytes.limit();
  }

  /** The CRC-32 of all of it, worked out once. */
  long checksum() {
    if (checksum < 0) {
      CRC32 crc = new CRC32();
      // Read from a copy: in native code, a file that is cut short meanwhile would end the JVM.
      byte[] piece = new byte[PIECE_BYTES];
      for (ByteBuffer rest = slice(0, size()); rest.hasRemaining(); ) {
        int length = Math.min(piece.length, rest.remaining());
        rest.get(piece, 0, length);
        crc.update(piece, 0, length);
      }
      checksum = crc.getValue();
    }
    return checksum;
  }

  /** Empty unless all of it is in the file. */
  ByteBuffer slice(long offset, long length) {
    return length >= 0 && length <= size() && fits(offset, (int) length)
        ? bytes.slice((int) offset, (int) length).order(ByteOrder.LITTLE_ENDIAN)
        : ByteBuffer.allocate(0);
  }

  /** The build id among some notes, in hexadecimal, or empty. */
  String buildIdIn(long notes, long length) {
    long at = notes;
    for (int i = 0; at + Elf.NHDR_BYTES <= notes + length && i < NOTE_LIMIT; i++) {
      long content = at + Elf.NHDR_BYTES + (u32(at) + 3) / 4 * 4;
      long size = u32(at + Elf.N_DESCSZ);
      if (u32(at + Elf.N_TYPE) == Elf.NT_GNU_BUILD_ID && u32(at) == 4 && size <= BUILD_ID_LIMIT) {
        return HexFormat.of().formatHex(copy(content, (int) size));
      }
      at = content + (size + 3) / 4 * 4;
    }
    return "";
  }

  String text(long offset) {
    int length = 0;
    while (length < TEXT_LIMIT && u8(offset + length) != 0) {
      length++;
    }
    return Printable.of(copy(offset, length), 0, length);
  }

  private byte[] copy(long offset, int length) {
    byte[] copy = new byte[length];
    for (int i = 0; i < length; i++) {
      copy[i] = (byte) u8(offset + i);
    }
    return copy;
  }

  boolean fits(long offset, int length) {
    return offset >= 0 && offset <= bytes.limit() - length;
  }

  int u8(long offset) {
    return fits(offset, 1) ? bytes.get((int) offset) & 0xff : 0;
  }

  int u16(long offset) {
    return fits(offset, 2) ? bytes.getShort((int) offset) & 0xffff : 0;
  }

  long u32(long offset) {
    return fits(offset, 4) ? bytes.getInt((int) offset) & 0xffffffffL : 0;
  }

  long u64(long offset) {
    return fits(offset, 8) ? bytes.getLong((int) offset) : 0;
  }
}
