package org.initwatch.process.core;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A file that is not compressed. Only what is asked for is read, so its size does not matter. */
record PlainBytes(FileChannel file) implements CoreBytes {
  @Override
  public void read(long offset, ByteBuffer into) throws IOException {
    long at = offset;
    while (into.hasRemaining() && at < file.size()) {
      at += Math.max(0, file.read(into, at));
    }
  }

  @Override
  public long length(long expected) throws IOException {
    return file.size();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
