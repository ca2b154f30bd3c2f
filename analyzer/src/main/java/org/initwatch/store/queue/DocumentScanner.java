package org.initwatch.store.queue;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Steps through the documents of a file by their lengths alone, without Chronicle. */
final class DocumentScanner implements AutoCloseable {
  private static final int META_DATA = 1 << 30;
  private static final int LENGTH_LIMIT = LogFormat.BLOCK / 4;

  private final InputStream in;

  /** {@code start} is where a document's length stands. */
  DocumentScanner(Path file, long start) throws IOException {
    in = new BufferedInputStream(Channels.newInputStream(FileChannel.open(file).position(start)));
  }

  /** Documents begin at multiples of four. */
  static int padded(int length) {
    return (length + 3) & ~3;
  }

  /** Null where the documents end, or stop making sense. Chronicle's own indexes are skipped. */
  byte @Nullable [] next() throws IOException {
    while (true) {
      byte[] word = in.readNBytes(Integer.BYTES);
      int header =
          word.length < Integer.BYTES
              ? 0
              : ByteBuffer.wrap(word).order(ByteOrder.LITTLE_ENDIAN).getInt();
      int length = header & ~META_DATA;
      if (length <= 0 || length > LENGTH_LIMIT) {
        return null;
      }
      byte[] document = in.readNBytes(length);
      in.readNBytes(padded(length) - length);
      if (document.length < length) {
        return null;
      }
      if (header == length) {
        return document;
      }
    }
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
