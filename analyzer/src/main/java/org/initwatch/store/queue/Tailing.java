package org.initwatch.store.queue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.initwatch.event.Failure;

/**
 * Reads a sealed queue with Chronicle's tailer, on a thread of its own. Decoding costs more than
 * either that or building the model, so it falls to whichever thread has time.
 */
final class Tailing {
  static {
    ChronicleSettings.apply();
  }

  private static final int CHUNK_DOCUMENTS = 512;
  private static final int CHUNKS_AHEAD = 8;

  /** Documents, each decoded or still as bytes. An empty chunk is the last. */
  private final BlockingQueue<List<Object>> chunks = new ArrayBlockingQueue<>(CHUNKS_AHEAD);

  private volatile boolean isComplete;

  private Tailing() {}

  /** False if the tailer did not come to the end, as where it cannot lock a file. */
  static boolean read(Path folder, long documents, Replay replay) {
    Tailing tailing = new Tailing();
    Thread thread = new Thread(() -> tailing.tail(folder, documents), "tailer");
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((unused, error) -> tailing.put(List.of()));
    thread.start();
    WireDecoder decoder = new WireDecoder();
    for (List<Object> chunk = tailing.take(); !chunk.isEmpty(); chunk = tailing.take()) {
      for (Object item : chunk) {
        replay.accept(item instanceof byte[] bytes ? decoder.decode(bytes) : item);
      }
    }
    return tailing.isComplete;
  }

  private void tail(Path folder, long documents) {
    WireDecoder decoder = new WireDecoder();
    try (ChronicleQueue queue = SingleChronicleQueueBuilder.binary(folder).readOnly(true).build();
        ExcerptTailer tailer = queue.createTailer()) {
      for (long left = documents; left > 0; left -= CHUNK_DOCUMENTS) {
        boolean hasTime = chunks.size() >= CHUNKS_AHEAD / 2;
        List<Object> chunk = new ArrayList<>(CHUNK_DOCUMENTS);
        while (chunk.size() < Math.min(left, CHUNK_DOCUMENTS)) {
          byte[] document = next(tailer);
          // The parts of one event must meet in one decoder.
          chunk.add(hasTime || WireDecoder.isPart(document) ? decoder.decode(document) : document);
        }
        put(chunk);
      }
    }
    isComplete = true;
    put(List.of());
  }

  private static byte[] next(ExcerptTailer tailer) {
    try (DocumentContext context = tailer.readingDocument()) {
      if (!context.isPresent()) {
        throw new IllegalStateException("the queue has fewer documents than its seal says");
      }
      var bytes = Objects.requireNonNull(context.wire()).bytes();
      byte[] document = new byte[(int) Math.min(bytes.readRemaining(), LogFormat.DOCUMENT_LIMIT)];
      bytes.read(document);
      return document;
    }
  }

  private void put(List<Object> chunk) {
    try {
      chunks.put(chunk);
    } catch (InterruptedException e) {
      throw new Failure("reading the log was interrupted");
    }
  }

  private List<Object> take() {
    try {
      return chunks.take();
    } catch (InterruptedException e) {
      throw new Failure("reading the log was interrupted");
    }
  }
}
