package org.initwatch.process;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import org.initwatch.event.Printable;

/**
 * Another process's address space. What cannot be read has no value, and is never taken as zero.
 */
public interface Memory {
  /** Fills as much of {@code into} as is readable from {@code address} on, and says how much. */
  int read(long address, byte[] into);

  /** A little-endian copy of as many bytes as can be read, which may be none. */
  default ByteBuffer upTo(long address, int length) {
    byte[] copy = new byte[length];
    int count = length == 0 ? 0 : read(address, copy);
    return ByteBuffer.wrap(copy, 0, count).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** For an address that may well be none, such as a guess. */
  default Optional<ByteBuffer> tryBytes(long address, int length) {
    return Optional.of(upTo(address, length)).filter(bytes -> bytes.limit() == length);
  }

  default Optional<Long> tryWord(long address) {
    return tryBytes(address, Long.BYTES).map(bytes -> bytes.getLong(0));
  }

  /** Throws {@link UnreadableMemoryException} unless all can be read, as do the two below. */
  default ByteBuffer bytes(long address, int length) {
    ByteBuffer bytes = upTo(address, length);
    if (bytes.limit() < length) {
      throw new UnreadableMemoryException(address + bytes.limit());
    }
    return bytes;
  }

  default long word(long address) {
    return bytes(address, Long.BYTES).getLong(0);
  }

  default int integer(long address) {
    return bytes(address, Integer.BYTES).getInt(0);
  }

  /** The string there, made printable, and cut off at {@code limit} bytes or where memory ends. */
  default String text(long address, int limit) {
    ByteBuffer bytes = upTo(address, limit);
    int length = 0;
    while (length < bytes.limit() && bytes.get(length) != 0) {
      length++;
    }
    byte[] text = new byte[length];
    bytes.get(0, text);
    return Printable.of(text, 0, length);
  }
}
