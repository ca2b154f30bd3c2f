package org.initwatch.store.queue;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.zip.CRC32C;
import org.initwatch.event.Entry;
import org.initwatch.event.Failure;
import org.initwatch.store.LogFolders;
import org.jspecify.annotations.Nullable;

/**
 * Appends events to a new log. Nothing is written, nor Chronicle loaded, before the first flush.
 */
public final class LogWriter implements AutoCloseable {
  private static final long SPARE_DISK = 16L << 20;

  private final Path folder;
  private final Predicate<Path> mayBeQueue;
  private final List<Entry> pending = new ArrayList<>();
  private final CRC32C checksum = new CRC32C();
  private @Nullable WireEncoder encoder;
  private @Nullable DocumentSink sink;
  private long sequence;
  private long writtenBytes;

  /** {@code runFolder} is the folder of one run. */
  public LogWriter(Path runFolder) {
    this(runFolder, LogWriter::canLock);
  }

  LogWriter(Path runFolder, Predicate<Path> mayBeQueue) {
    this.folder = runFolder.resolve(LogFormat.FOLDER);
    this.mayBeQueue = mayBeQueue;
  }

  /**
   * For a log that is to be sent: a queue's files are over a megabyte, however little they hold.
   */
  public static LogWriter ofOneFile(Path runFolder) {
    return new LogWriter(runFolder, any -> false);
  }

  public void add(Entry entry) {
    pending.add(entry);
  }

  public int pendingEvents() {
    return pending.size();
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
    try {
      requireRoom();
      WireEncoder wire = encoder == null ? new WireEncoder() : encoder;
      encoder = wire;
      DocumentSink out = sink == null ? open(wire) : sink;
      for (Entry entry : pending) {
        for (byte[] document : documentsOf(wire, entry)) {
          checksum.update(document);
          append(out, document);
        }
      }
      append(out, wire.encode(LogFormat.Batch.of(sequence++, journalPosition, endsLog, checksum)));
      out.commit();
    } catch (IOException | RuntimeException | InternalError | AssertionError | LinkageError e) {
      throw new Failure("cannot write the log in " + folder.getParent(), e);
    } finally {
      pending.clear();
    }
  }

  private static List<byte[]> documentsOf(WireEncoder wire, Entry entry) {
    byte[] whole = wire.encode(entry);
    if (whole.length <= LogFormat.DOCUMENT_LIMIT) {
      return List.of(whole);
    }
    List<byte[]> parts = new ArrayList<>();
    for (int from = 0; from < whole.length; from += LogFormat.DOCUMENT_LIMIT / 2) {
      int to = Math.min(whole.length, from + LogFormat.DOCUMENT_LIMIT / 2);
      parts.add(
          wire.encode(new LogFormat.Part(Arrays.copyOfRange(whole, from, to), to == whole.length)));
    }
    return parts;
  }

  private void append(DocumentSink out, byte[] document) throws IOException {
    if ((writtenBytes + document.length) / LogFormat.BLOCK != writtenBytes / LogFormat.BLOCK) {
      requireRoom();
    }
    out.append(document);
    writtenBytes += Integer.BYTES + DocumentScanner.padded(document.length);
  }

  // Chronicle's files are sparse, and a write to a hole on a full disk is a SIGBUS.
  private void requireRoom() throws IOException {
    File place = (sink == null ? Objects.requireNonNull(folder.getParent()) : folder).toFile();
    if (place.getUsableSpace() < SPARE_DISK) {
      throw new IOException(
          place.exists() ? "less than 16 MiB are free on its disk" : "it has been removed");
    }
  }

  private DocumentSink open(WireEncoder wire) throws IOException {
    Files.createDirectory(
        folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Path plain = LogFolders.createPrivateFile(folder.resolve(LogFormat.PLAIN_FILE));
    boolean canBeQueue = mayBeQueue.test(plain);
    if (canBeQueue) {
      Files.delete(plain);
    }
    DocumentSink opened = canBeQueue ? new QueueSink(folder) : new PlainFileSink(plain);
    sink = opened;
    append(opened, wire.encode(LogFormat.Format.CURRENT));
    return opened;
  }

  // Some Lustre and NFS mounts refuse. Chronicle would then retry for ten seconds, and fail.
  private static boolean canLock(Path file) {
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      return channel.tryLock() != null;
    } catch (IOException refused) {
      return false;
    }
  }

  @Override
  public void close() {
    try {
      if (sink != null) {
        sink.close();
      }
    } catch (IOException unsealed) {
      // All that was flushed can still be read, by salvage.
    }
    sink = null;
  }
}
