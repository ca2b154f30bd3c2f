package org.initwatch.runtime.glibc;

import java.nio.ByteBuffer;
import org.initwatch.process.Memory;

/** glibc's control block of a thread, whose address is its {@code pthread_t}. */
public final class ThreadBlocks {
  private static final int SIZE_LIMIT = 2560;
  private static final int PAGE = 4096;
  private static final int ALIGNMENT = 16;
  private static final int SELF = 16;
  private static final int TID = 720;

  private ThreadBlocks() {}

  /**
   * The thread whose block a futex lies in, or 0. That is whom a join waits for. The futex itself
   * says nothing: it held the thread's id up to glibc 2.42, and holds a state since.
   */
  public static int ownerOf(Memory memory, long futex) {
    long lowest = (futex - SIZE_LIMIT) & -ALIGNMENT;
    // A block is all in one mapping, so one that would begin in an unreadable page is none.
    if (memory.tryWord(lowest).isEmpty()) {
      lowest = futex & -PAGE;
    }
    ByteBuffer bytes = memory.bytes(lowest, (int) (futex - lowest) + Integer.BYTES);
    // The ABI has the block begin with its own address.
    for (int at = (int) (futex - lowest - TID) & -ALIGNMENT; at >= 0; at -= ALIGNMENT) {
      if (bytes.getLong(at) == lowest + at && bytes.getLong(at + SELF) == lowest + at) {
        return bytes.getInt(at + TID);
      }
    }
    return 0;
  }

  /** The id of the live thread that has this {@code pthread_t}; otherwise zero or less. */
  public static int threadWith(Memory memory, long handle) {
    return memory
        .tryBytes(handle, TID + Integer.BYTES)
        .filter(block -> block.getLong(0) == handle && block.getLong(SELF) == handle)
        .map(block -> block.getInt(TID))
        .orElse(0);
  }
}
