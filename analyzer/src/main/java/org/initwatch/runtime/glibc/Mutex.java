package org.initwatch.runtime.glibc;

import java.nio.ByteBuffer;
import org.initwatch.binary.Processor;

/** The fields of a {@code pthread_mutex_t}, whose places static initialisers have frozen. */
final class Mutex {
  static final int OWNER = 8;
  static final int KIND = 16;

  /** The futex's value while a thread waits for it. */
  static final int CONTENDED = 2;

  private static final int LIST = 24;
  private static final int RECURSIVE = 1;

  private Mutex() {}

  static int bytesOn(Processor processor) {
    return switch (processor) {
      case X86_64 -> 40;
      case AARCH64 -> 48;
    };
  }

  static boolean isRecursive(ByteBuffer bytes, int at) {
    return bytes.getInt(at + KIND) == RECURSIVE
        && Integer.compareUnsigned(bytes.getInt(at), CONTENDED) <= 0
        && bytes.getLong(at + LIST) == 0
        && bytes.getLong(at + LIST + Long.BYTES) == 0;
  }
}
