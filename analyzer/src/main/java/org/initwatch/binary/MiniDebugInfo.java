package org.initwatch.binary;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/** The small ELF file of function names that Fedora and RHEL pack into their stripped objects. */
final class MiniDebugInfo {
  private static final int SIZE_LIMIT = 32 << 20;

  /** What {@code xz -9} needs. */
  private static final int DECODER_LIMIT_KIB = 66 << 10;

  private final Sections sections;
  private SoftReference<@Nullable ElfFile> unpacked = new SoftReference<>(null);

  MiniDebugInfo(Sections sections) {
    this.sections = sections;
  }

  ElfFile.@Nullable Symbol symbolAt(long address) {
    ElfFile elf = unpacked.get();
    if (elf == null) {
      elf = new ElfFile(ByteBuffer.wrap(unpack(sections.contentOf(".gnu_debugdata"))), 0);
      unpacked = new SoftReference<>(elf);
    }
    return elf.symbolAt(address);
  }

  /** Empty if it is damaged or too large. */
  private static byte[] unpack(ByteBuffer section) {
    if (!section.hasRemaining() || section.remaining() > SIZE_LIMIT) {
      return new byte[0];
    }
    byte[] packed = new byte[section.remaining()];
    section.get(packed);
    try (InputStream xz = new XZInputStream(new ByteArrayInputStream(packed), DECODER_LIMIT_KIB)) {
      byte[] content = xz.readNBytes(SIZE_LIMIT);
      return xz.read() < 0 ? content : new byte[0];
    } catch (IOException damaged) {
      return new byte[0];
    }
  }
}
