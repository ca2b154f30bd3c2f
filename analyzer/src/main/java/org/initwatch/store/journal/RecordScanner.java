package org.initwatch.store.journal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Finds the records in a stretch of a journal by their tags and checksums, trusting no length. */
final class RecordScanner {
  /** The most that one scan covers. */
  static final int STRETCH = 192 << 10;

  private final JournalFile file;
  private final ByteBuffer chunk =
      ByteBuffer.allocateDirect(STRETCH + JournalFormat.RECORD_LIMIT)
          .order(ByteOrder.LITTLE_ENDIAN);

  /**
   * Bytes that held no record when read. A slow writer may still finish one there.
   *
   * @param announced whether a writer has marked them as its own
   */
  record Hole(long start, long end, boolean announced) {}

  RecordScanner(JournalFile file) {
    this.file = file;
  }

  /** Reads the records that begin in a stretch, or in its first part, and says where to go on. */
  long scan(long from, long until, Consumer<RawEvent> sink, List<Hole> holes) {
    long toWrap = JournalFormat.CAPACITY - from % JournalFormat.CAPACITY;
    int size = (int) Math.min(Math.min(until - from, STRETCH), toWrap);
    file.fill(chunk.clear().limit((int) Math.min(size + JournalFormat.RECORD_LIMIT, toWrap)), from);
    int index = 0;
    int unclaimed = 0;
    // A record's checksum can cost 64 KiB, and damage could ask for one at every word.
    for (int wasted = 0; index < size && index + 8 <= chunk.limit() && wasted < 4 * STRETCH; ) {
      long at = from + index;
      long commit = chunk.getLong(index);
      int length = JournalFormat.isCommitAt(at, commit) ? JournalFormat.length(commit) : 0;
      boolean fits = length > 0 && length <= chunk.limit() - index;
      boolean padding = JournalFormat.kind(commit) == JournalFormat.KIND_PADDING && fits;
      boolean unfinished = JournalFormat.isUnfinished(commit) && fits;
      RawEvent event = fits && !padding && !unfinished ? event(commit, index) : null;
      if (event == null && !unfinished && !(padding && index + length == toWrap)) {
        wasted += length;
        index += 8;
        continue;
      }
      if (unclaimed < index) {
        holes.add(new Hole(from + unclaimed, at, false));
      }
      if (event != null) {
        sink.accept(event);
      } else if (unfinished) {
        holes.add(new Hole(at, at + length, true));
      }
      index += length;
      unclaimed = index;
    }
    if (unclaimed < size) {
      holes.add(new Hole(from + unclaimed, from + size, false));
    }
    return from + Math.max(size, unclaimed);
  }

  private @Nullable RawEvent event(long commit, int index) {
    int kind = JournalFormat.kind(commit);
    int length = JournalFormat.length(commit);
    if (length < JournalFormat.RECORD_HEADER
        || JournalFormat.checksum(kind, chunk, index, length)
            != JournalFormat.storedChecksum(commit)) {
      return null;
    }
    int valueCount = chunk.getInt(index + JournalFormat.VALUE_COUNT_OFFSET);
    int textBytes = chunk.getInt(index + JournalFormat.TEXT_BYTES_OFFSET);
    if (valueCount < 0
        || textBytes < 0
        || JournalFormat.RECORD_HEADER + 8L * valueCount + textBytes > length) {
      return null;
    }
    long[] values = new long[valueCount];
    for (int i = 0; i < valueCount; i++) {
      values[i] = chunk.getLong(index + JournalFormat.RECORD_HEADER + 8 * i);
    }
    byte[] texts = new byte[textBytes];
    chunk.get(index + JournalFormat.RECORD_HEADER + 8 * valueCount, texts);
    return new RawEvent(
        kind,
        chunk.getLong(index + JournalFormat.TIME_OFFSET),
        chunk.getInt(index + JournalFormat.PID_OFFSET),
        chunk.getInt(index + JournalFormat.TID_OFFSET),
        values,
        texts);
  }
}
