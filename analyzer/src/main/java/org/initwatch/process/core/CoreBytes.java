package org.initwatch.process.core;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The content of a core file, in any order. */
interface CoreBytes extends Closeable {
  /** Fills the buffer from an offset on, as far as the content goes. */
  void read(long offset, ByteBuffer into) throws IOException;

  /** How long the content is; anything from {@code expected} up if it is no shorter than that. */
  long length(long expected) throws IOException;

  /** Tells of a part that is large, and so probably holds only the program's data. */
  default void expectNoReads(long offset, long length) {}

  /** Why what was read may be wrong, or empty. */
  default String damage() {
    return "";
  }
}
