package org.initwatch.store.queue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.List;
import org.initwatch.store.EntrySink;
import org.initwatch.store.journal.PositionalCodec;
import org.initwatch.store.journal.RawEvent;

/** Reads format 1, in which the queue holds batches of positional events, cut into excerpts. */
final class FormatOneReader {
  static final int VERSION = 1;

  private static final int ENDS_BATCH = 1;
  private static final int ENDS_LOG = 2;
  private static final int BATCH_LIMIT = 64 << 20;
  private static final int EVENT_HEADER = 25;

  private final EntrySink sink;
  private ByteBuffer batch = ByteBuffer.allocate(0);
  private long sequence;
  private long journalPosition;
  private boolean whole;

  private FormatOneReader(EntrySink sink) {
    this.sink = sink;
  }

  static LogReader.Ending read(List<Path> files, EntrySink sink) throws IOException {
    FormatOneReader reader = new FormatOneReader(sink);
    boolean cutShort = false;
    for (Path file : files) {
      cutShort |= LogFormat.isCutShort(file);
      if (!reader.readAll(file)) {
        break;
      }
    }
    return new LogReader.Ending(reader.whole, cutShort, reader.journalPosition, false);
  }

  /** Whether the log may go on in another file. */
  private boolean readAll(Path file) throws IOException {
    long before = sequence;
    try (FormatOneExcerpts excerpts = new FormatOneExcerpts(file)) {
      for (ByteBuffer excerpt = excerpts.next(); excerpt != null; excerpt = excerpts.next()) {
        if (!accept(excerpt)) {
          return false;
        }
      }
    }
    return sequence != before;
  }

  private boolean accept(ByteBuffer excerpt) {
    if (excerpt.getLong(FormatOneExcerpts.SEQUENCE_OFFSET) != sequence++
        || batch.position() > BATCH_LIMIT) {
      return false;
    }
    if (batch.remaining() < excerpt.limit()) {
      batch = ByteBuffer.allocate(2 * batch.capacity() + excerpt.limit()).put(batch.flip());
    }
    batch.put(excerpt.position(FormatOneExcerpts.HEADER_BYTES));
    int flags = excerpt.getInt(FormatOneExcerpts.FLAGS_OFFSET);
    if ((flags & ENDS_BATCH) == 0) {
      return true;
    }
    if (!unpack(batch.flip().order(ByteOrder.LITTLE_ENDIAN))) {
      return false;
    }
    batch.clear();
    journalPosition = excerpt.getLong(FormatOneExcerpts.POSITION_OFFSET);
    whole = (flags & ENDS_LOG) != 0;
    return !whole;
  }

  /** False if the bytes stop being events. */
  private boolean unpack(ByteBuffer packed) {
    while (packed.remaining() >= EVENT_HEADER) {
      int kind = packed.get() & 0xff;
      long time = packed.getLong();
      int pid = packed.getInt();
      int tid = packed.getInt();
      int valueCount = packed.getInt();
      int textBytes = packed.getInt();
      if (valueCount < 0 || textBytes < 0 || 8L * valueCount + textBytes > packed.remaining()) {
        return false;
      }
      long[] values = new long[valueCount];
      for (int i = 0; i < valueCount; i++) {
        values[i] = packed.getLong();
      }
      byte[] texts = new byte[textBytes];
      packed.get(texts);
      PositionalCodec.decode(new RawEvent(kind, time, pid, tid, values, texts), sink);
    }
    return !packed.hasRemaining();
  }
}
