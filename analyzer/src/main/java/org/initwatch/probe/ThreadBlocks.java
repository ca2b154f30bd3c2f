package org.initwatch.probe;

import java.nio.ByteBuffer;

/** glibc's control block of a thread, whose address is its {@code pthread_t}. */
final class ThreadBlocks {
  private static final int SIZE_LIMIT = 2560;
  private static final int ALIGNMENT = 16;
  private static final int SELF = 16;
  private static final int TID = 720;

  private ThreadBlocks() {}

  /**
   * The thread whose block a futex lies in, or 0. That is whom a join waits for. The futex itself
   * says nothing: it held the thread's id up to glibc 2.42, and holds a state since.
   */
  static int ownerOf(Memory memory, long futex) {
    long lowest = (futex - SIZE_LIMIT) & -ALIGNMENT;
    ByteBuffer bytes = memory.bytes(lowest, (int) (futex - lowest) + Integer.BYTES);
    // The ABI has the block begin with its own address.
    for (int at = (int) (futex - lowest - TID) & -ALIGNMENT; at >= 0; at -= ALIGNMENT) {
      if (bytes.getLong(at) == lowest + at && bytes.getLong(at + SELF) == lowest + at) {
        return bytes.getInt(at + TID);
      }
    }
    return 0;
  }
}
