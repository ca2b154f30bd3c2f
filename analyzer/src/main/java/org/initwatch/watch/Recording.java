package org.initwatch.watch;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.event.Printable;
import org.initwatch.model.Run;
import org.initwatch.model.RunBuilder;
import org.initwatch.store.EntrySink;
import org.initwatch.store.PrintableEvents;
import org.initwatch.store.journal.Journal;
import org.initwatch.store.journal.PositionalCodec;
import org.initwatch.store.queue.LogWriter;
import org.jspecify.annotations.Nullable;

/**
 * One run's log and its model, kept in step. Whatever the model learns goes to the log too, so the
 * log alone gives the same findings anywhere.
 */
final class Recording implements AutoCloseable {
  private static final long LOG_LIMIT = 2L << 30;

  /** A step is at most 256 KiB, and these are enough for a whole journal. */
  private static final int WATCHER_STEPS = 512;

  private static final int READER_STEPS = 4 * WATCHER_STEPS;
  private static final int BATCH_BYTES = 4 << 20;

  private final RunBuilder model = new RunBuilder();
  private final EntrySink fromJournal = new EntrySink(this::addHistory);
  private @Nullable LogWriter log;
  private @Nullable Journal journal;
  private long flushedPosition;
  private boolean logFailed;
  private boolean logIsFull;
  private boolean hasEvents;

  /**
   * A run from each source. One that cannot be read is a gap in the others, so that one rank's full
   * disk does not hide another's deadlock.
   */
  static List<Run> ofEach(
      List<Path> sources, Consumer<Run> onStart, BiConsumer<Path, Recording> reader) {
    List<Recording> readable = new ArrayList<>();
    List<Failure> failures = new ArrayList<>();
    for (Path source : sources) {
      try (Recording recording = new Recording()) {
        onStart.accept(recording.run());
        reader.accept(source, recording);
        readable.add(recording);
      } catch (Failure e) {
        failures.add(e);
      }
    }
    if (readable.isEmpty() && !failures.isEmpty()) {
      throw failures.get(0);
    }
    failures.forEach(e -> readable.get(0).gap(Loss.PROCESS, String.valueOf(e.getMessage())));
    return readable.stream().map(Recording::run).toList();
  }

  /** Without a log nothing is stored. */
  void follow(@Nullable Journal source, @Nullable LogWriter destination) {
    journal = source;
    log = destination;
    flushedPosition = position();
  }

  Run run() {
    return model.run();
  }

  /** Whether it has any but gaps. */
  boolean hasEvents() {
    return hasEvents;
  }

  /** Takes in what the watched processes have written since the last call. */
  void drain() {
    Journal source = journal;
    if (source == null) {
      return;
    }
    // A writer that never pauses must not keep the watcher from its other work.
    int steps = source.isWatcher() ? WATCHER_STEPS : READER_STEPS;
    for (boolean more = true; more && steps > 0; steps--) {
      more = source.drain(raw -> PositionalCodec.decode(raw, fromJournal));
      if (position() - flushedPosition > BATCH_BYTES || log == null) {
        flush(false);
      }
    }
  }

  /** For the model alone. */
  void learn(Entry entry) {
    model.accept(entry);
    hasEvents |= !(entry.event() instanceof Event.Gap);
  }

  private void addHistory(Entry entry) {
    learn(entry);
    if (log != null && log.writtenBytes() <= LOG_LIMIT) {
      log.add(entry);
    } else if (log != null && !logIsFull) {
      logIsFull = true;
      gap(Loss.RECORDS, "the log reached 2 GiB; of what followed it has only the probes");
    }
  }

  /** Adds an event of the watcher's own. */
  void add(int pid, Event event) {
    Entry entry = new Entry(run().lastTime(), pid, pid, PrintableEvents.of(event));
    learn(entry);
    if (log != null) {
      log.add(entry);
    }
  }

  void gap(Loss loss, String text) {
    Event.Gap gap = new Event.Gap(loss, Printable.of(text));
    if (run().wouldKeep(gap)) {
      add(0, gap);
    }
  }

  /** Whether the journal has lost records that the model does not know of yet. */
  boolean lostRecords() {
    return journal != null && journal.lostRecords();
  }

  /** Whether the run was under the kernel that is running now. */
  boolean ranHere() {
    return journal == null || journal.isWatcher() || journal.isOfRunningKernel();
  }

  /** Whether the log has everything that the model has. */
  boolean isStored() {
    return !logFailed;
  }

  /** Commits to the log, and gives the journal its room back. A failure costs only the log. */
  void flush(boolean endsLog) {
    flushedPosition = position();
    try {
      if (log != null && (endsLog || log.pendingEvents() > 0)) {
        log.flush(flushedPosition, endsLog);
      }
    } catch (Failure e) {
      log = null;
      logFailed = true;
      if (journal == null || journal.isWatcher()) {
        gap(Loss.LOG, String.valueOf(e.getMessage()));
      }
    }
    if (journal != null) {
      journal.release(flushedPosition);
    }
  }

  private long position() {
    return journal == null ? 0 : journal.position();
  }

  @Override
  public void close() {
    if (log != null) {
      log.close();
    }
    if (journal != null) {
      journal.close();
    }
    log = null;
    journal = null;
  }
}
