package org.initwatch.log;

import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.event.RawEvent;
import org.initwatch.log.JournalFormat.Field;
import org.jspecify.annotations.Nullable;

/** Reads the file that watched processes write. They can scribble on it, so nothing is trusted. */
public final class Journal implements AutoCloseable {
  public static final String FILE_NAME = "journal";

  private static final int CHUNK = 256 << 10;
  private static final int HOLE_LIMIT = 1024;
  private static final long HOLE_LIFETIME = JournalFormat.CAPACITY / 8;

  private final FileChannel file;
  private final ByteBuffer header;
  private final ByteBuffer chunk = ByteBuffer.allocateDirect(CHUNK).order(ByteOrder.LITTLE_ENDIAN);
  private List<Hole> holes = new ArrayList<>();
  private long position;
  private long damagedBytes;
  private boolean salvaged;

  /** Bytes that held no record when read. A slow writer may still finish one there. */
  private record Hole(long start, long end, boolean announced) {}

  private Journal(FileChannel file, ByteBuffer header, long position) {
    this.file = file;
    this.header = header;
    this.position = position;
  }

  /** Opens a journal to read on from a position; only the watcher opens it for writing. */
  public static Journal open(Path path, long position, boolean asWatcher) {
    try {
      if (!Files.isRegularFile(path)) {
        throw new Failure(path + " is not a journal: it is missing, or not a file");
      }
      FileChannel file =
          asWatcher
              ? FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)
              : FileChannel.open(path);
      try {
        return new Journal(file, checkedHeader(path, file, asWatcher), position);
      } catch (Failure e) {
        file.close();
        throw e;
      }
    } catch (IOException e) {
      throw new Failure("cannot read " + path, e);
    }
  }

  private static ByteBuffer checkedHeader(Path path, FileChannel file, boolean asWatcher)
      throws IOException {
    if (file.size() < JournalFormat.DATA_OFFSET) {
      throw new Failure(path + " is not a journal: it is empty or cut short");
    }
    ByteBuffer header =
        file.map(
                asWatcher ? FileChannel.MapMode.READ_WRITE : FileChannel.MapMode.READ_ONLY,
                0,
                JournalFormat.DATA_OFFSET)
            .order(ByteOrder.LITTLE_ENDIAN);
    // The watcher's journal is its launcher's; a program that scribbles early must not stop it.
    if (!asWatcher && header.getLong(Field.MAGIC.offset) != JournalFormat.MAGIC) {
      throw new Failure(path + " is not a journal: its header is damaged");
    }
    long version = header.getLong(Field.VERSION.offset);
    if (!asWatcher && version != JournalFormat.VERSION) {
      throw new Failure(
          path
              + " has format version "
              + version
              + ", and this initwatch reads version "
              + JournalFormat.VERSION
              + ". Use a newer initwatch.");
    }
    return header;
  }

  /**
   * Passes on some of the records written since the last call, each thread's in order. Returns
   * whether there are more.
   */
  public boolean drain(Consumer<RawEvent> sink) {
    long end = get(Field.RESERVED);
    if (end < position || end % 8 != 0 || end - position > JournalFormat.CAPACITY) {
      salvage(end, sink);
      return false;
    }
    // Holes are read after the newer records and passed on before them: whoever wrote a newer
    // record had finished the older one.
    List<RawEvent> newer = new ArrayList<>();
    List<Hole> found = new ArrayList<>();
    position = scan(position, Math.min(end, position + CHUNK), newer::add, found);
    List<Hole> remaining = new ArrayList<>();
    for (Hole hole : holes) {
      scan(hole.start, hole.end, sink, remaining);
    }
    for (Hole hole : found) {
      addHole(remaining, hole.start, hole.end, hole.announced);
    }
    holes = remaining;
    while (!holes.isEmpty()
        && (holes.size() > HOLE_LIMIT || position - holes.get(0).start > HOLE_LIFETIME)) {
      giveUp(holes.remove(0));
    }
    newer.forEach(sink);
    return position < end;
  }

  // Either the header is damaged or the ring went round. The tags tell which records are there.
  private void salvage(long claimedEnd, Consumer<RawEvent> sink) {
    damagedBytes += 8;
    if (!salvaged) {
      salvaged = true;
      scan(position, position + JournalFormat.CAPACITY, sink, new ArrayList<>());
      position = claimedEnd > position && claimedEnd < 1L << 56 ? claimedEnd & ~7L : position;
    }
  }

  // A writer that was killed leaves an announced hole; anything else is damage.
  private void giveUp(Hole hole) {
    damagedBytes += hole.announced ? 0 : hole.end - hole.start;
  }

  private long scan(long from, long until, Consumer<RawEvent> sink, List<Hole> found) {
    long at = from;
    while (at < until) {
      long chunkStart = at;
      long chunkEnd = Math.min(until, at + CHUNK - JournalFormat.RECORD_LIMIT);
      chunkEnd = Math.min(chunkEnd, at - at % JournalFormat.CAPACITY + JournalFormat.CAPACITY);
      fill(at, (int) (chunkEnd - at) + JournalFormat.RECORD_LIMIT);
      if (chunk.limit() < 8) {
        addHole(found, at, chunkEnd, false);
        at = chunkEnd;
      }
      while (at < chunkEnd && at - chunkStart + 8 <= chunk.limit()) {
        at += readRecord(at, (int) (at - chunkStart), sink, found);
      }
    }
    return at;
  }

  private int readRecord(long at, int index, Consumer<RawEvent> sink, List<Hole> found) {
    long commit = chunk.getLong(index);
    int kind = JournalFormat.kind(commit);
    int length = JournalFormat.length(commit);
    if (commit >>> JournalFormat.TAG_SHIFT == JournalFormat.tag(at)
        && length > 0
        && length <= chunk.limit() - index) {
      if (kind == JournalFormat.KIND_PADDING && (at + length) % JournalFormat.CAPACITY == 0) {
        return length;
      }
      if (kind == JournalFormat.KIND_UNFINISHED && JournalFormat.storedChecksum(commit) == 0) {
        addHole(found, at, at + length, true);
        return length;
      }
      RawEvent event =
          JournalFormat.checksum(kind, chunk, index, length) == JournalFormat.storedChecksum(commit)
              ? event(kind, index, length)
              : null;
      if (event != null) {
        sink.accept(event);
        return length;
      }
    }
    addHole(found, at, at + 8, false);
    return 8;
  }

  private @Nullable RawEvent event(int kind, int index, int length) {
    if (length < JournalFormat.RECORD_HEADER) {
      return null;
    }
    int valueCount = chunk.getInt(index + 24);
    int textBytes = chunk.getInt(index + 28);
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
        chunk.getLong(index + 8),
        chunk.getInt(index + 16),
        chunk.getInt(index + 20),
        values,
        texts);
  }

  private static void addHole(List<Hole> found, long start, long end, boolean announced) {
    Hole last = found.isEmpty() ? null : found.get(found.size() - 1);
    if (last != null && !announced && !last.announced && last.end == start) {
      found.set(found.size() - 1, new Hole(last.start, end, false));
    } else {
      found.add(new Hole(start, end, announced));
    }
  }

  private void fill(long at, int length) {
    chunk.clear().limit(length);
    try {
      long offset = JournalFormat.DATA_OFFSET + at % JournalFormat.CAPACITY;
      int read = 0;
      while (read >= 0 && chunk.hasRemaining()) {
        read = file.read(chunk, offset + chunk.position());
      }
    } catch (IOException e) {
      throw new Failure("cannot read the journal", e);
    }
    chunk.flip();
  }

  /** Everything before this has been passed on, but for records still being written. */
  public long position() {
    return position;
  }

  /** Lets writers reuse the room before a position. */
  public void release(long upTo) {
    if (isWatcher()) {
      header.putLong(
          Field.CONSUMED.offset, holes.isEmpty() ? upTo : Math.min(upTo, holes.get(0).start));
    }
  }

  /** Whether this reader is the one that empties the journal. */
  public boolean isWatcher() {
    return !header.isReadOnly();
  }

  /** Whether the journal was made by {@code run}, as opposed to {@code record}. */
  public boolean hasWatcher() {
    return get(Field.HEARTBEAT) != 0;
  }

  /** Shows the launcher, which gives up on a stopped watcher, that this one runs. */
  public void startHeartbeat() {
    Thread heart =
        new Thread(
            () -> {
              for (long beat = 0; beat < Long.MAX_VALUE; beat++) {
                header.putLong(Field.HEARTBEAT.offset, System.nanoTime());
                LockSupport.parkNanos(1_000_000_000);
              }
            },
            "heartbeat");
    heart.setDaemon(true);
    heart.start();
  }

  /** Whether the launcher says that the command has ended. */
  public boolean claimsFinished() {
    return get(Field.FINISHED) != 0;
  }

  public int commandPid() {
    return (int) get(Field.COMMAND_PID);
  }

  /** Whether a record that the deadlock rules might need was lost. */
  public boolean lostRecords() {
    return get(Field.LOST_RECORDS) != 0 || damagedBytes > 0;
  }

  /** What was lost, for a reader that will read no more. */
  public List<Event.Gap> losses() {
    holes.forEach(this::giveUp);
    holes.clear();
    List<Event.Gap> gaps = new ArrayList<>();
    String cause =
        " were lost: the journal was full or could not grow. Check the free space and ulimit -f, or use run, which empties it.";
    if (get(Field.LOST_RECORDS) != 0) {
      gaps.add(
          new Event.Gap(
              Loss.RECORDS, Long.toUnsignedString(get(Field.LOST_RECORDS)) + " records" + cause));
    }
    if (get(Field.LOST_REQUESTS) != 0) {
      gaps.add(
          new Event.Gap(
              Loss.PREDICTION,
              Long.toUnsignedString(get(Field.LOST_REQUESTS))
                  + " lock requests and look-ups"
                  + cause));
    }
    if (damagedBytes > 0 || get(Field.MAGIC) != JournalFormat.MAGIC) {
      gaps.add(
          new Event.Gap(
              Loss.RECORDS, "part of the journal is damaged or cut off, and was skipped"));
    }
    return gaps;
  }

  private long get(Field field) {
    VarHandle.acquireFence();
    return header.getLong(field.offset);
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new Failure("cannot close the journal", e);
    }
  }
}
