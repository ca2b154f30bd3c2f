package org.initwatch.log;

import java.nio.file.Path;
import java.util.zip.CRC32C;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;

/** Opens Chronicle queues, and says how the log uses them. */
final class Queues {
  static final String FOLDER = "queue";
  static final int MAGIC = 0x474f4c49; // "ILOG"
  static final int VERSION = 1;
  static final int BLOCK = 1 << 20;

  /** An excerpt: magic, version, checksum of the rest, flags, sequence, journal position, part. */
  static final int EXCERPT_HEADER = 32;

  static final int CHECKED_FROM = 12;
  static final int PART_LIMIT = 128 << 10;
  static final int BATCH_LIMIT = 64 << 20;
  static final int ENDS_BATCH = 1;
  static final int ENDS_LOG = 2;

  static {
    // Before any Chronicle class loads: it would report usage, and read ./system.properties.
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
    System.setProperty("system.properties", "/dev/null");
    System.setProperty("chronicle.disk.monitor.disable", "true");
    System.setProperty("jvm.resource.tracing", "false");
  }

  private Queues() {}

  static ChronicleQueue open(Path folder, boolean readOnly) {
    return SingleChronicleQueueBuilder.binary(folder).blockSize(BLOCK).readOnly(readOnly).build();
  }

  static int checksum(byte[] excerpt, int length) {
    CRC32C crc = new CRC32C();
    crc.update(excerpt, CHECKED_FROM, length - CHECKED_FROM);
    return (int) crc.getValue();
  }
}
