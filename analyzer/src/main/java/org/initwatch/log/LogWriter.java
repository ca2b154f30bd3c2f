package org.initwatch.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.wire.DocumentContext;
import org.initwatch.event.Failure;
import org.initwatch.event.RawEvent;
import org.jspecify.annotations.Nullable;

/** Appends events to a new Chronicle log. The queue is made at the first flush. */
public final class LogWriter implements AutoCloseable {
  private static final long SPARE_DISK = 16L << 20;

  private final Path folder;
  private final Batch batch = new Batch();
  private final byte[] excerpt = new byte[Queues.EXCERPT_HEADER + Queues.PART_LIMIT];
  private @Nullable ChronicleQueue queue;
  private @Nullable ExcerptAppender appender;
  private long sequence;
  private long writtenBytes;

  /** {@code runFolder} is the folder of one run. */
  public LogWriter(Path runFolder) {
    this.folder = runFolder.resolve(Queues.FOLDER);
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
      if (Objects.requireNonNull(folder.getParent()).toFile().getUsableSpace()
          < SPARE_DISK + packed.remaining()) {
        throw new IOException("the disk is full, or the folder is gone");
      }
      do {
        int length = Math.min(packed.remaining(), Queues.PART_LIMIT);
        packed.get(excerpt, Queues.EXCERPT_HEADER, length);
        int flags = packed.hasRemaining() ? 0 : Queues.ENDS_BATCH | (endsLog ? Queues.ENDS_LOG : 0);
        append(flags, journalPosition, Queues.EXCERPT_HEADER + length);
      } while (packed.hasRemaining());
    } catch (IOException | RuntimeException | InternalError e) {
      throw new Failure("cannot write the log in " + folder.getParent(), e);
    }
  }

  private void append(int flags, long journalPosition, int length) throws IOException {
    if (appender == null) {
      Files.createDirectory(
          folder,
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      queue = Queues.open(folder, false);
      appender = queue.createAppender();
    }
    ByteBuffer header = ByteBuffer.wrap(excerpt).order(ByteOrder.LITTLE_ENDIAN);
    header
        .putInt(Queues.MAGIC)
        .putInt(Queues.VERSION)
        .putInt(0)
        .putInt(flags)
        .putLong(sequence++)
        .putLong(journalPosition);
    header.putInt(8, Queues.checksum(excerpt, length));
    try (DocumentContext document = appender.writingDocument()) {
      Objects.requireNonNull(document.wire()).bytes().writeInt(length).write(excerpt, 0, length);
    }
    writtenBytes += length;
  }

  @Override
  public void close() {
    if (queue != null) {
      queue.close();
    }
  }
}
