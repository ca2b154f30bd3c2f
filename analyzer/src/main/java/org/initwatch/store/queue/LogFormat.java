package org.initwatch.store.queue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** The log's files and limits, and the documents in it that are no events. */
final class LogFormat {
  static final String FOLDER = "queue";
  static final String QUEUE_SUFFIX = ".cq4";

  /** Holds the same documents where the file system has no record locks, which a queue needs. */
  static final String PLAIN_FILE = "events.wire";

  /** In every format, the first place where a file has this is followed by the version. */
  static final String MAGIC = "ILOG";

  static final int VERSION = 2;
  static final int BLOCK = 1 << 20;

  /** Chronicle takes no document of over a quarter of a block. */
  static final int DOCUMENT_LIMIT = 240 << 10;

  static final int BATCH_LIMIT = 128 << 20;

  /** Far more than Chronicle's header and first index. */
  static final int START_LIMIT = 1 << 20;

  /** The first document. */
  record Format(int version, String signature) {
    static final Format CURRENT = new Format(VERSION, MAGIC + (char) VERSION + "\0\0\0");
  }

  /**
   * Commits the documents since the last such one.
   *
   * @param journalPosition where a reader must go on in the journal if the log stops here
   * @param checksum of those documents and of the fields before this one
   */
  record Batch(long sequence, long journalPosition, boolean endsLog, long checksum) {
    /** Finishes the checksum of the documents, and leaves it ready for the next batch. */
    static Batch of(long sequence, long journalPosition, boolean endsLog, CRC32C documents) {
      ByteBuffer fields = ByteBuffer.allocate(3 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
      documents.update(
          fields.putLong(sequence).putLong(journalPosition).putLong(endsLog ? 1 : 0).flip());
      Batch batch = new Batch(sequence, journalPosition, endsLog, documents.getValue());
      documents.reset();
      return batch;
    }
  }

  /** A piece of an event's document that is too long to be stored whole. */
  @SuppressWarnings("ArrayRecordComponent")
  record Part(byte[] bytes, boolean isLast) {}

  private LogFormat() {}

  /** Whether a queue's file has a size that Chronicle, which grows it by blocks, never leaves. */
  static boolean isCutShort(Path file) throws IOException {
    long size = Files.size(file);
    return file.toString().endsWith(QUEUE_SUFFIX) && (size < BLOCK || size % (BLOCK / 4) != 0);
  }
}
