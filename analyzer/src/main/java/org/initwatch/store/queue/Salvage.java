package org.initwatch.store.queue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;

/** Reads a log that has no valid seal, batch by batch, up to the first whose checksum is wrong. */
final class Salvage {
  private final WireDecoder decoder = new WireDecoder();
  private final CRC32C checksum = new CRC32C();
  private final List<byte[]> batch = new ArrayList<>();
  private final Replay replay;
  private long batchBytes;
  private long sequence;

  private Salvage(Replay replay) {
    this.replay = replay;
  }

  /** {@code start} is where the document after the first begins. */
  static void read(Path file, long start, Replay replay) throws IOException {
    Salvage salvage = new Salvage(replay);
    try (DocumentScanner scanner = new DocumentScanner(file, start)) {
      byte[] document = scanner.next();
      while (document != null && salvage.accept(document)) {
        document = scanner.next();
      }
    }
  }

  /** Whether the log may go on. */
  private boolean accept(byte[] document) {
    if (!WireDecoder.isBatch(document)) {
      checksum.update(document);
      batch.add(document);
      batchBytes += Math.max(document.length, Long.SIZE);
      return batchBytes <= LogFormat.BATCH_LIMIT;
    }
    if (!(decoder.decode(document) instanceof LogFormat.Batch end)
        || !end.equals(
            LogFormat.Batch.of(sequence++, end.journalPosition(), end.endsLog(), checksum))) {
      return false;
    }
    batch.stream().map(decoder::decode).forEach(replay::accept);
    replay.accept(end);
    batch.clear();
    batchBytes = 0;
    return !end.endsLog();
  }
}
