package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.initwatch.event.Printable;

/** Another process's address space. */
public interface Memory {

  /** Fills as much of {@code into} as is readable from {@code address} on, and says how much. */
  int read(long address, byte[] into);

  /** The little-endian word there, or 0 when it cannot be read. */
  default long word(long address) {
    return bytes(address, 8).getLong(0);
  }

  /** The little-endian int there, or 0 when it cannot be read. */
  default int integer(long address) {
    return bytes(address, 4).getInt(0);
  }

  /** The string there, made printable, and cut off at {@code limit} bytes. */
  default String text(long address, int limit) {
    byte[] bytes = bytes(address, limit).array();
    int length = 0;
    while (length < limit && bytes[length] != 0) {
      length++;
    }
    return Printable.of(bytes, 0, length);
  }

  /** A copy in which unreadable bytes are zero. */
  default ByteBuffer bytes(long address, int length) {
    byte[] copy = new byte[length];
    read(address, copy);
    return ByteBuffer.wrap(copy).order(ByteOrder.LITTLE_ENDIAN);
  }
}
