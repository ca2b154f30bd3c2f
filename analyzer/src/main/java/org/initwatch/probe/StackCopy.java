package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.stream.LongStream;

/** A thread's stack at one moment, from {@code start} to its top. */
record StackCopy(long start, ByteBuffer words) {
  /** The highest address at which the two differ, or zero. */
  long highestChangeSince(StackCopy before) {
    long floor = Math.max(start, before.start);
    for (long at = Math.min(end(), before.end()) - Long.BYTES; at >= floor; at -= Long.BYTES) {
      if (wordAt(at) != before.wordAt(at)) {
        return at;
      }
    }
    return 0;
  }

  LongStream wordsFrom(long address, int bytes) {
    long limit = Math.min(end(), address + bytes);
    return LongStream.iterate(address, at -> at < limit, at -> at + Long.BYTES).map(this::wordAt);
  }

  private long end() {
    return start + words.limit();
  }

  private long wordAt(long address) {
    return words.getLong((int) (address - start));
  }
}
