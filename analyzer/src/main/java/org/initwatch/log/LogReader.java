package org.initwatch.log;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.wire.DocumentContext;
import org.initwatch.event.Failure;
import org.initwatch.event.RawEvent;

/** Reads a Chronicle log up to its end, or to the first damage. */
public final class LogReader {
  private static final int STALL_SECONDS = 5;
  private static final byte[] NO_MORE = new byte[0];

  /**
   * How a log ended.
   *
   * @param whole whether its end record was reached
   * @param journalPosition where the journal goes on from what was read
   */
  public record Ending(boolean whole, long journalPosition) {}

  private LogReader() {}

  public static boolean exists(Path runFolder) {
    return Files.isDirectory(runFolder.resolve(Queues.FOLDER));
  }

  public static Ending read(Path runFolder, Consumer<RawEvent> sink) {
    Path folder = runFolder.resolve(Queues.FOLDER);
    BlockingQueue<byte[]> excerpts = new ArrayBlockingQueue<>(16);
    // On a damaged file Chronicle can wait for a writer that is not there, and cannot be told not
    // to.
    Thread tailer = new Thread(() -> tail(folder, excerpts), "log-tailer");
    tailer.setDaemon(true);
    tailer.start();
    try {
      return assemble(runFolder, excerpts, sink);
    } catch (InterruptedException e) {
      throw new Failure("interrupted while reading " + runFolder, e);
    } finally {
      tailer.interrupt();
    }
  }

  private static Ending assemble(
      Path runFolder, BlockingQueue<byte[]> excerpts, Consumer<RawEvent> sink)
      throws InterruptedException {
    ByteArrayOutputStream batch = new ByteArrayOutputStream();
    long position = 0;
    for (long sequence = 0; ; sequence++) {
      byte[] excerpt = excerpts.poll(STALL_SECONDS, TimeUnit.SECONDS);
      if (excerpt == null || excerpt.length < Queues.EXCERPT_HEADER) {
        break;
      }
      ByteBuffer header = ByteBuffer.wrap(excerpt).order(ByteOrder.LITTLE_ENDIAN);
      if (header.getInt(0) == Queues.MAGIC && header.getInt(4) != Queues.VERSION) {
        throw new Failure(
            runFolder
                + " has format version "
                + header.getInt(4)
                + ", and this initwatch reads version "
                + Queues.VERSION
                + ". Use a newer initwatch.");
      }
      if (header.getInt(0) != Queues.MAGIC
          || header.getInt(8) != Queues.checksum(excerpt, excerpt.length)
          || header.getLong(16) != sequence
          || header.getLong(24) < 0
          || batch.size() > Queues.BATCH_LIMIT) {
        break;
      }
      batch.write(excerpt, Queues.EXCERPT_HEADER, excerpt.length - Queues.EXCERPT_HEADER);
      int flags = header.getInt(12);
      if ((flags & Queues.ENDS_BATCH) != 0) {
        if (!Batch.unpack(ByteBuffer.wrap(batch.toByteArray()), sink)) {
          break;
        }
        batch.reset();
        position = header.getLong(24);
        if ((flags & Queues.ENDS_LOG) != 0) {
          return new Ending(true, position);
        }
      }
    }
    return new Ending(false, position);
  }

  private static void tail(Path folder, BlockingQueue<byte[]> excerpts) {
    try {
      try {
        if (isOpenable(folder)) {
          copyExcerpts(folder, excerpts);
        }
      } catch (IOException
          | RuntimeException
          | InternalError
          | AssertionError
          | StackOverflowError
          | OutOfMemoryError damage) {
        // Chronicle has many ways to say that a file is damaged; the log just ends there.
      }
      excerpts.put(NO_MORE);
    } catch (InterruptedException readerIsDone) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean isOpenable(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      List<File> all = files.map(Path::toFile).toList();
      return all.stream().anyMatch(file -> file.getName().endsWith(".cq4"))
          && all.stream()
              .allMatch(
                  file ->
                      file.isFile()
                          && (!file.getName().endsWith(".cq4") || file.length() >= Queues.BLOCK));
    }
  }

  private static void copyExcerpts(Path folder, BlockingQueue<byte[]> excerpts)
      throws InterruptedException {
    try (ChronicleQueue queue = Queues.open(folder, true);
        ExcerptTailer tailer = queue.createTailer()) {
      while (true) {
        try (DocumentContext document = tailer.readingDocument()) {
          if (!document.isPresent()) {
            return;
          }
          Bytes<?> bytes = Objects.requireNonNull(document.wire()).bytes();
          int length = bytes.readInt();
          if (length < 0
              || length
                  > Math.min(bytes.readRemaining(), Queues.EXCERPT_HEADER + Queues.PART_LIMIT)) {
            return;
          }
          byte[] excerpt = new byte[length];
          bytes.read(excerpt);
          excerpts.put(excerpt);
        }
      }
    }
  }
}
