package org.initwatch.store.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;

/** The journal's layout, as {@code journal_format.h} defines it. A test compares the two. */
final class JournalFormat {
  static final long MAGIC = 0x4c4e524a54494e49L;
  static final long TAG_FACTOR = 0x9e3779b97f4a7c15L;
  static final int VERSION = 1;
  static final int DATA_OFFSET = 256;
  static final int CAPACITY = 64 << 20;
  static final int FIRST_SIZE = 128 << 10;
  static final int RECORD_LIMIT = 64 << 10;
  static final int RECORD_HEADER = 32;
  static final int TIME_OFFSET = 8;
  static final int PID_OFFSET = 16;
  static final int TID_OFFSET = 20;
  static final int VALUE_COUNT_OFFSET = 24;
  static final int TEXT_BYTES_OFFSET = 28;
  static final int LENGTH_SHIFT = 8;
  static final int CHECKSUM_SHIFT = 22;
  static final int TAG_SHIFT = 40;
  static final int KIND_UNFINISHED = 0;
  static final int KIND_PADDING = 255;

  /** The header's words, in order. */
  enum Field {
    MAGIC(0),
    VERSION(8),
    FILE_SIZE(16),
    RESERVED(24),
    CONSUMED(32),
    LOST_RECORDS(40),
    LOST_REQUESTS(48),
    PTRACER(56),
    HEARTBEAT(64),
    FINISHED(72),
    KERNEL(88),
    STEPPED(96);

    final int offset;

    Field(int offset) {
      this.offset = offset;
    }
  }

  private JournalFormat() {}

  /** What {@code journal_kernel} gives here: an FNV-1a hash of the boot id, or zero. */
  static long runningKernel() {
    try {
      long hash = 0xcbf29ce484222325L;
      for (byte each : Files.readAllBytes(Path.of("/proc/sys/kernel/random/boot_id"))) {
        hash = (hash ^ each) * 0x100000001b3L;
      }
      return hash;
    } catch (IOException e) {
      return 0;
    }
  }

  static long tag(long position) {
    return ((position + 1) * TAG_FACTOR) >>> TAG_SHIFT;
  }

  /** Whether a word was written for this position, and not in an earlier round of the ring. */
  static boolean isCommitAt(long position, long word) {
    return word >>> TAG_SHIFT == tag(position) && length(word) > 0 && length(word) <= RECORD_LIMIT;
  }

  static boolean isUnfinished(long commit) {
    return kind(commit) == KIND_UNFINISHED && storedChecksum(commit) == 0;
  }

  static int kind(long commit) {
    return (int) commit & 0xff;
  }

  static int length(long commit) {
    return ((int) commit & ((1 << CHECKSUM_SHIFT) - 1)) >>> LENGTH_SHIFT << 3;
  }

  static long storedChecksum(long commit) {
    return (commit & ((1L << TAG_SHIFT) - 1)) >>> CHECKSUM_SHIFT;
  }

  static long checksum(int kind, ByteBuffer bytes, int start, int length) {
    long sum = kind;
    for (int at = start + 8; at < start + length; at += 8) {
      sum = (sum + bytes.getLong(at)) * TAG_FACTOR;
      sum ^= sum >>> 32;
    }
    return sum >>> (64 - (TAG_SHIFT - CHECKSUM_SHIFT));
  }
}
