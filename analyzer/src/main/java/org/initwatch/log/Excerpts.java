package org.initwatch.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The intact excerpts in one queue file, found by their own magic, length and checksum.
 *
 * <p>Chronicle's tailer is not used. On a damaged file it waits for a writer that is not there or
 * faults in its mapping, and it makes objects of the classes that a file's header names.
 */
final class Excerpts implements AutoCloseable {
  private static final int LENGTH_BYTES = 4;
  private static final int DOCUMENT_LIMIT =
      LENGTH_BYTES + LogFormat.EXCERPT_HEADER + LogFormat.PART_LIMIT;

  /** Far more than the header and index that Chronicle puts between two documents. */
  private static final int SEARCH_LIMIT = 1 << 20;

  private final Path path;
  private final FileChannel file;
  private final ByteBuffer window =
      ByteBuffer.allocate(4 * DOCUMENT_LIMIT).order(ByteOrder.LITTLE_ENDIAN).limit(0);
  private boolean exhausted;
  private boolean first = true;

  Excerpts(Path path) throws IOException {
    this.path = path;
    this.file = FileChannel.open(path);
  }

  /** The next one, valid until the next call; null after the last. */
  @Nullable ByteBuffer next() throws IOException {
    for (int searched = 0; searched < SEARCH_LIMIT; searched++) {
      if (!exhausted && window.remaining() < DOCUMENT_LIMIT) {
        refill();
      }
      int start = window.position() + LENGTH_BYTES;
      if (window.limit() - start < LogFormat.EXCERPT_HEADER) {
        return null;
      }
      if (window.getInt(start) == LogFormat.MAGIC) {
        int version = window.getInt(start + LogFormat.VERSION_OFFSET);
        if (first && version != LogFormat.VERSION) {
          throw LogFormat.otherVersion(path, version, LogFormat.VERSION);
        }
        first = false;
        return version == LogFormat.VERSION ? take(start) : null;
      }
      window.position(window.position() + 1);
    }
    return null;
  }

  private @Nullable ByteBuffer take(int start) {
    int length = window.getInt(start - LENGTH_BYTES);
    if (length < LogFormat.EXCERPT_HEADER
        || length > window.limit() - start
        || window.getInt(start + LogFormat.CHECKSUM_OFFSET)
            != LogFormat.checksum(window.array(), start, length)) {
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

  /** Whether the file has a size that Chronicle, which grows it by whole blocks, never leaves. */
  boolean isCutShort() throws IOException {
    return file.size() < LogFormat.BLOCK || file.size() % (LogFormat.BLOCK / 4) != 0;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
