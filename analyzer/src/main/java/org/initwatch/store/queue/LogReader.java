package org.initwatch.store.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.initwatch.event.Entry;
import org.initwatch.event.Failure;
import org.initwatch.store.EntrySink;
import org.initwatch.store.Versions;

/** Reads a log of any format up to its end, or to the first damage. */
public final class LogReader {
  /** Twice what a watcher writes. */
  private static final long SIZE_LIMIT = 4L << 30;

  private static final int FILE_LIMIT = 10_000;

  /**
   * How a log ended.
   *
   * @param whole whether its end record was reached
   * @param cutShort whether a file has lost its tail, which may have held no event
   * @param journalPosition where the journal goes on from what was read
   * @param byTailer whether it was sound, and so read by Chronicle's tailer
   */
  public record Ending(boolean whole, boolean cutShort, long journalPosition, boolean byTailer) {}

  private LogReader() {}

  public static boolean exists(Path runFolder) {
    return Files.isDirectory(runFolder.resolve(LogFormat.FOLDER));
  }

  public static Ending read(Path runFolder, Consumer<Entry> sink) {
    try {
      List<Path> files = dataFiles(runFolder);
      ByteBuffer start = startOf(files);
      int magic =
          ISO_8859_1.decode(start.slice(0, start.limit())).toString().indexOf(LogFormat.MAGIC);
      int afterVersion = magic + LogFormat.MAGIC.length() + Integer.BYTES;
      if (magic < 0 || afterVersion > start.limit()) {
        return new Ending(false, !files.isEmpty() && LogFormat.isCutShort(files.get(0)), 0, false);
      }
      int version = start.getInt(afterVersion - Integer.BYTES);
      return switch (version) {
        case FormatOneReader.VERSION -> FormatOneReader.read(files, new EntrySink(sink));
        case LogFormat.VERSION ->
            read(files.get(0), DocumentScanner.padded(afterVersion), new EntrySink(sink));
        default -> throw Versions.unknown(files.get(0), version, LogFormat.VERSION);
      };
    } catch (IOException | UncheckedIOException e) {
      throw new Failure("cannot read the log in " + runFolder, e);
    }
  }

  private static Ending read(Path file, long secondDocument, EntrySink sink) throws IOException {
    Path folder = Objects.requireNonNull(file.getParent());
    Replay replay = new Replay(sink);
    OptionalLong documents = Seal.check(folder);
    boolean byTailer = documents.isPresent() && Tailing.read(folder, documents.getAsLong(), replay);
    if (!byTailer) {
      replay.startAgain();
      Salvage.read(file, secondDocument, replay);
    }
    LogFormat.Batch last = replay.lastBatch();
    return new Ending(last.endsLog(), LogFormat.isCutShort(file), last.journalPosition(), byTailer);
  }

  private static ByteBuffer startOf(List<Path> files) throws IOException {
    try (InputStream in =
        files.isEmpty() ? InputStream.nullInputStream() : Files.newInputStream(files.get(0))) {
      return ByteBuffer.wrap(in.readNBytes(LogFormat.START_LIMIT)).order(ByteOrder.LITTLE_ENDIAN);
    }
  }

  // Format 1 has a file for each day, named after it.
  private static List<Path> dataFiles(Path runFolder) throws IOException {
    try (Stream<Path> entries = Files.list(runFolder.resolve(LogFormat.FOLDER))) {
      List<Path> files =
          entries
              .filter(
                  file ->
                      file.toString().endsWith(LogFormat.QUEUE_SUFFIX)
                          || file.endsWith(LogFormat.PLAIN_FILE))
              .filter(Files::isRegularFile)
              .limit(FILE_LIMIT)
              .sorted()
              .toList();
      long size = 0;
      for (Path file : files) {
        size += Files.size(file);
      }
      if (size > SIZE_LIMIT || files.size() == FILE_LIMIT) {
        throw new Failure(
            "the log in %s is larger than any that initwatch writes: the limits are 4 GiB and %s files"
                .formatted(runFolder, FILE_LIMIT));
      }
      return files;
    }
  }
}
