package org.initwatch.log;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.initwatch.event.Failure;
import org.initwatch.event.RawEvent;

/** Reads a Chronicle log up to its end, or to the first damage. */
public final class LogReader {
  /** Twice what a watcher writes. */
  private static final long SIZE_LIMIT = 2L << 30;

  private static final int FILE_LIMIT = 10_000;

  private final Consumer<RawEvent> sink;
  private ByteBuffer batch = ByteBuffer.allocate(LogFormat.PART_LIMIT);
  private long sequence;
  private long journalPosition;
  private boolean whole;

  /**
   * How a log ended.
   *
   * @param whole whether its end record was reached
   * @param cutShort whether a file has lost its tail, which may have held no event
   * @param journalPosition where the journal goes on from what was read
   */
  public record Ending(boolean whole, boolean cutShort, long journalPosition) {}

  private LogReader(Consumer<RawEvent> sink) {
    this.sink = sink;
  }

  public static boolean exists(Path runFolder) {
    return Files.isDirectory(runFolder.resolve(LogFormat.FOLDER));
  }

  public static Ending read(Path runFolder, Consumer<RawEvent> sink) {
    LogReader reader = new LogReader(sink);
    boolean cutShort = false;
    try {
      for (Path file : queueFiles(runFolder)) {
        try (Excerpts excerpts = new Excerpts(file)) {
          long before = reader.sequence;
          boolean goesOn = reader.readAll(excerpts);
          cutShort |= excerpts.isCutShort();
          if (!goesOn || reader.sequence == before) {
            break;
          }
        }
      }
    } catch (IOException | UncheckedIOException e) {
      throw new Failure("cannot read the log in " + runFolder, e);
    }
    return new Ending(reader.whole, cutShort, reader.journalPosition);
  }

  // Their names are their days.
  private static List<Path> queueFiles(Path runFolder) throws IOException {
    try (Stream<Path> entries = Files.list(runFolder.resolve(LogFormat.FOLDER))) {
      List<Path> files =
          entries
              .filter(file -> file.toString().endsWith(".cq4") && Files.isRegularFile(file))
              .limit(FILE_LIMIT)
              .sorted()
              .toList();
      long size = 0;
      for (Path file : files) {
        size += Files.size(file);
      }
      if (size > SIZE_LIMIT || files.size() == FILE_LIMIT) {
        throw new Failure(
            "the log in "
                + runFolder
                + " is larger than any that initwatch writes: the limits are 2 GiB and "
                + FILE_LIMIT
                + " files");
      }
      return files;
    }
  }

  /** Whether the log may go on in another file. */
  private boolean readAll(Excerpts excerpts) throws IOException {
    for (ByteBuffer excerpt = excerpts.next(); excerpt != null; excerpt = excerpts.next()) {
      if (!accept(excerpt)) {
        return false;
      }
    }
    return true;
  }

  private boolean accept(ByteBuffer excerpt) {
    if (excerpt.getLong(LogFormat.SEQUENCE_OFFSET) != sequence++
        || batch.position() > LogFormat.BATCH_LIMIT) {
      return false;
    }
    if (batch.remaining() < excerpt.limit()) {
      batch = ByteBuffer.allocate(2 * batch.capacity() + excerpt.limit()).put(batch.flip());
    }
    batch.put(excerpt.position(LogFormat.EXCERPT_HEADER));
    int flags = excerpt.getInt(LogFormat.FLAGS_OFFSET);
    if ((flags & LogFormat.ENDS_BATCH) == 0) {
      return true;
    }
    if (!Batch.unpack(batch.flip(), sink)) {
      return false;
    }
    batch.clear();
    journalPosition = excerpt.getLong(LogFormat.POSITION_OFFSET);
    whole = (flags & LogFormat.ENDS_LOG) != 0;
    return !whole;
  }
}
