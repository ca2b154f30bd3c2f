package org.initwatch.store.queue;

import java.io.IOException;

/** Where a log's documents go. */
interface DocumentSink extends AutoCloseable {
  void append(byte[] document) throws IOException;

  /** Makes what was appended outlast this process. */
  void commit() throws IOException;

  @Override
  void close() throws IOException;
}
