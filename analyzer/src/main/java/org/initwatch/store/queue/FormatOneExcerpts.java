package org.initwatch.store.queue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The intact excerpts in one file of format 1, found by their own magic, length and checksum. */
final class FormatOneExcerpts implements AutoCloseable {
  /** Magic, version, checksum of the rest, flags, sequence, and journal position. */
  static final int HEADER_BYTES = 32;

  static final int FLAGS_OFFSET = 12;
  static final int SEQUENCE_OFFSET = 16;
  static final int POSITION_OFFSET = 24;

  private static final int MAGIC = 0x474f4c49;
  private static final int VERSION_OFFSET = 4;
  private static final int CHECKSUM_OFFSET = 8;
  private static final int DOCUMENT_LIMIT = Integer.BYTES + HEADER_BYTES + (128 << 10);

  private final FileChannel file;
  private final ByteBuffer window =
      ByteBuffer.allocate(4 * DOCUMENT_LIMIT).order(ByteOrder.LITTLE_ENDIAN).limit(0);
  private boolean exhausted;

  FormatOneExcerpts(Path path) throws IOException {
    this.file = FileChannel.open(path);
  }

  /** The next one, valid until the next call; null after the last. */
  @Nullable ByteBuffer next() throws IOException {
    for (int searched = 0; searched < LogFormat.START_LIMIT; searched++) {
      if (!exhausted && window.remaining() < DOCUMENT_LIMIT) {
        refill();
      }
      int start = window.position() + Integer.BYTES;
      if (window.limit() - start < HEADER_BYTES) {
        return null;
      }
      if (window.getInt(start) == MAGIC) {
        return window.getInt(start + VERSION_OFFSET) == FormatOneReader.VERSION
            ? take(start)
            : null;
      }
      window.position(window.position() + 1);
    }
    return null;
  }

  private @Nullable ByteBuffer take(int start) {
    int length = window.getInt(start - Integer.BYTES);
    if (length < HEADER_BYTES || length > window.limit() - start) {
      return null;
    }
    CRC32C checksum = new CRC32C();
    checksum.update(window.array(), start + FLAGS_OFFSET, length - FLAGS_OFFSET);
    if (window.getInt(start + CHECKSUM_OFFSET) != (int) checksum.getValue()) {
      return null;
    }
    window.position(start + length);
    return window.slice(start, length).order(ByteOrder.LITTLE_ENDIAN);
  }

  private void refill() throws IOException {
    window.compact();
    while (!exhausted && window.hasRemaining()) {
      exhausted = file.read(window) < 0;
    }
    window.flip();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
