package org.initwatch.store.queue;

import org.initwatch.event.Entry;
import org.initwatch.store.EntrySink;
import org.initwatch.store.MalformedEventException;

/** Takes a log's decoded documents in order, and knows how far the log has come. */
final class Replay {
  private final EntrySink sink;
  private LogFormat.Batch lastBatch = new LogFormat.Batch(-1, 0, false, 0);
  private long taken;
  private long toSkip;

  Replay(EntrySink sink) {
    this.sink = sink;
  }

  /** Takes what a {@link WireDecoder} gives. */
  void accept(Object document) {
    if (document == WireDecoder.NOTHING) {
      return;
    }
    if (toSkip > 0) {
      toSkip--;
      return;
    }
    taken++;
    if (document instanceof Entry entry) {
      sink.accept(entry);
    } else if (document instanceof LogFormat.Batch batch) {
      lastBatch = batch;
    } else {
      sink.skip((MalformedEventException) document);
    }
  }

  /** The documents will come again from the first, and those that were taken are to be skipped. */
  void startAgain() {
    toSkip = taken;
  }

  LogFormat.Batch lastBatch() {
    return lastBatch;
  }
}
