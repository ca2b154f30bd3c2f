package org.initwatch.store.queue;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes documents to one file, each after its length and padded, as a queue's file has them. */
final class PlainFileSink implements DocumentSink {
  private final OutputStream out;

  PlainFileSink(Path file) throws IOException {
    out = new BufferedOutputStream(Files.newOutputStream(file));
  }

  @Override
  public void append(byte[] document) throws IOException {
    out.write(
        ByteBuffer.allocate(Integer.BYTES + DocumentScanner.padded(document.length))
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(document.length)
            .put(document)
            .array());
  }

  @Override
  public void commit() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
