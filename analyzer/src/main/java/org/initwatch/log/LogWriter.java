package org.initwatch.log;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.initwatch.event.Failure;
import org.initwatch.event.RawEvent;
import org.jspecify.annotations.Nullable;

/** Appends events to a new Chronicle log. The queue is made at the first flush. */
public final class LogWriter implements AutoCloseable {
  private static final long SPARE_DISK = 16L << 20;

  static {
    // Before any Chronicle class loads: it would report usage, and read ./system.properties.
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
    System.setProperty("system.properties", "/dev/null");
    System.setProperty("chronicle.disk.monitor.disable", "true");
    System.setProperty("jvm.resource.tracing", "false");
  }

  private final Path folder;
  private final Batch batch = new Batch();
  private final byte[] excerpt = new byte[LogFormat.EXCERPT_HEADER + LogFormat.PART_LIMIT];
  private @Nullable ChronicleQueue queue;
  private @Nullable ExcerptAppender appender;
  private int cycle = -1;
  private long sequence;
  private long writtenBytes;

  /** {@code runFolder} is the folder of one run. */
  public LogWriter(Path runFolder) {
    this.folder = runFolder.resolve(LogFormat.FOLDER);
  }

  public void add(RawEvent event) {
    batch.add(event);
  }

  public int pendingBytes() {
    return batch.size();
  }

  public long writtenBytes() {
    return writtenBytes;
  }

  /**
   * Commits what was added.
   *
   * @param journalPosition where a reader must go on in the journal if the log stops here
   */
  public void flush(long journalPosition, boolean endsLog) {
    ByteBuffer packed = batch.take();
    try {
      // Chronicle's files are sparse, and a write to a hole on a full disk is a SIGBUS.
      File place =
          (appender == null ? Objects.requireNonNull(folder.getParent()) : folder).toFile();
      if (place.getUsableSpace() < SPARE_DISK + packed.remaining()) {
        throw new IOException(
            place.exists() ? "less than 16 MiB are free on its disk" : "it has been removed");
      }
      do {
        int length = Math.min(packed.remaining(), LogFormat.PART_LIMIT);
        packed.get(excerpt, LogFormat.EXCERPT_HEADER, length);
        int flags =
            packed.hasRemaining() ? 0 : LogFormat.ENDS_BATCH | (endsLog ? LogFormat.ENDS_LOG : 0);
        append(flags, journalPosition, LogFormat.EXCERPT_HEADER + length);
      } while (packed.hasRemaining());
    } catch (IOException | RuntimeException | InternalError | AssertionError | LinkageError e) {
      throw new Failure("cannot write the log in " + folder.getParent(), e);
    }
  }

  private void append(int flags, long journalPosition, int length) throws IOException {
    if (appender == null) {
      Files.createDirectory(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      queue = SingleChronicleQueueBuilder.binary(folder).blockSize(LogFormat.BLOCK).build();
      appender = queue.createAppender();
    }
    ByteBuffer header = ByteBuffer.wrap(excerpt).order(ByteOrder.LITTLE_ENDIAN);
    header
        .putInt(LogFormat.MAGIC)
        .putInt(LogFormat.VERSION)
        .putInt(0)
        .putInt(flags)
        .putLong(sequence++)
        .putLong(journalPosition);
    header.putInt(LogFormat.CHECKSUM_OFFSET, LogFormat.checksum(excerpt, 0, length));
    try (DocumentContext document = appender.writingDocument()) {
      Objects.requireNonNull(document.wire()).bytes().writeInt(length).write(excerpt, 0, length);
    }
    writtenBytes += length;
    if (appender.cycle() != cycle) {
      cycle = appender.cycle();
      makeFilesPrivate();
    }
  }

  // Chronicle makes a file for each day, under the umask. A copy of one keeps its mode.
  private void makeFilesPrivate() throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
      for (Path file : files) {
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
      }
    }
  }

  @Override
  public void close() {
    if (queue != null) {
      queue.close();
    }
  }
}
