package org.initwatch.runtime.glibc;

import java.nio.ByteBuffer;
import org.initwatch.process.Architecture;
import org.initwatch.process.Memory;

/** glibc's control block of a thread, whose address is its {@code pthread_t}. */
public enum ThreadBlocks {
  /** The ABI has the block begin with its own address. */
  X86_64(720, 724) {
    @Override
    boolean beginsAt(ByteBuffer bytes, int at, long address) {
      return bytes.getLong(at) == address && bytes.getLong(at + 16) == address;
    }
  },

  /**
   * It lies below the thread pointer, and begins with nothing to know it by. But it has the head of
   * the list of robust mutexes, which points to itself when it is empty, and a pointer to the
   * thread's first keys.
   */
  AARCH64(208, 792) {
    private static final int ROBUST_HEAD = 224;
    private static final int LOCK_FROM_LIST_ENTRY = -32;
    private static final int FIRST_KEYS = 272;
    private static final int KEY_TABLE = 784;

    @Override
    boolean beginsAt(ByteBuffer bytes, int at, long address) {
      return bytes.getLong(at + ROBUST_HEAD + Long.BYTES) == LOCK_FROM_LIST_ENTRY
          && (bytes.getLong(at + ROBUST_HEAD) == address + ROBUST_HEAD
              || bytes.getLong(at + KEY_TABLE) == address + FIRST_KEYS);
    }
  };

  private static final int SIZE_LIMIT = 2560;
  private static final int SMALLEST_PAGE = 4096;
  private static final int ALIGNMENT = 16;

  private final int tidOffset;
  private final int knownBytes;

  ThreadBlocks(int tidOffset, int knownBytes) {
    this.tidOffset = tidOffset;
    this.knownBytes = knownBytes;
  }

  public static ThreadBlocks on(Architecture architecture) {
    return switch (architecture.processor()) {
      case X86_64 -> X86_64;
      case AARCH64 -> AARCH64;
    };
  }

  abstract boolean beginsAt(ByteBuffer bytes, int at, long address);

  /**
   * The thread whose block a futex lies in, or 0. That is whom a join waits for. The futex itself
   * says nothing: it held the thread's id up to glibc 2.42, and holds a state since.
   */
  public int ownerOf(Memory memory, long futex) {
    long lowest = (futex - SIZE_LIMIT) & -ALIGNMENT;
    // A block is all in one mapping, so one that would begin in an unreadable page is none.
    if (memory.tryWord(lowest).isEmpty()) {
      lowest = futex & -SMALLEST_PAGE;
    }
    int last = (int) (futex - lowest) - tidOffset;
    ByteBuffer bytes = memory.upTo(lowest, last + knownBytes);
    for (int at = Math.min(last, bytes.limit() - knownBytes) & -ALIGNMENT;
        at >= 0;
        at -= ALIGNMENT) {
      if (beginsAt(bytes, at, lowest + at)) {
        return bytes.getInt(at + tidOffset);
      }
    }
    return 0;
  }

  /** The id of the live thread that has this {@code pthread_t}; otherwise zero or less. */
  public int threadWith(Memory memory, long handle) {
    return memory
        .tryBytes(handle, knownBytes)
        .filter(block -> beginsAt(block, 0, handle))
        .map(block -> block.getInt(tidOffset))
        .orElse(0);
  }
}
