package org.initwatch.log;

import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.initwatch.event.Failure;

/** What the log puts in its Chronicle queue. */
final class LogFormat {
  static final String FOLDER = "queue";
  static final int MAGIC = 0x474f4c49; // "ILOG"
  static final int VERSION = 1;
  static final int BLOCK = 1 << 20;

  /**
   * A document is a length and an excerpt: magic, version, checksum of the rest, flags, sequence,
   * journal position, and a part of a batch.
   */
  static final int EXCERPT_HEADER = 32;

  static final int VERSION_OFFSET = 4;
  static final int CHECKSUM_OFFSET = 8;
  static final int FLAGS_OFFSET = 12;
  static final int SEQUENCE_OFFSET = 16;
  static final int POSITION_OFFSET = 24;
  static final int PART_LIMIT = 128 << 10;
  static final int BATCH_LIMIT = 64 << 20;
  static final int ENDS_BATCH = 1;
  static final int ENDS_LOG = 2;

  private LogFormat() {}

  static int checksum(byte[] bytes, int excerpt, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, excerpt + FLAGS_OFFSET, length - FLAGS_OFFSET);
    return (int) crc.getValue();
  }

  static Failure otherVersion(Path path, long version, int known) {
    return new Failure(
        path
            + " has format version "
            + version
            + ", and this initwatch reads version "
            + known
            + (version > known ? ". Use a newer initwatch." : ". It is damaged."));
  }
}
