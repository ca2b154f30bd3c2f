package org.initwatch.watch;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.EventCodec;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.event.MalformedEventException;
import org.initwatch.event.Printable;
import org.initwatch.event.RawEvent;
import org.initwatch.log.Journal;
import org.initwatch.log.LogReader;
import org.initwatch.log.LogWriter;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.RunBuilder;
import org.initwatch.probe.CrashStacks;
import org.initwatch.probe.ElfFiles;
import org.initwatch.probe.LoadedObject;
import org.initwatch.probe.Symbolizer;
import org.initwatch.rules.Analysis;
import org.jspecify.annotations.Nullable;

/**
 * One run's log and its model, kept in step. Whatever the model learns goes to the log too, so the
 * log alone gives the same findings anywhere.
 */
public final class Recording implements AutoCloseable {
  private static final long LOG_LIMIT = 1L << 30;

  /** A step is at most 256 KiB, and these are enough for a whole journal. */
  private static final int WATCHER_STEPS = 512;

  private static final int READER_STEPS = 4 * WATCHER_STEPS;
  private static final int BATCH_BYTES = 4 << 20;

  private final RunBuilder model = new RunBuilder();
  private final ElfFiles files;
  private final List<Entry> fatalSignals = new ArrayList<>();
  private @Nullable LogWriter log;
  private @Nullable Journal journal;
  private boolean logFailed;
  private boolean sawMalformed;
  private boolean sawEvents;
  private boolean logIsFull;

  /** {@code log} is null for a model that is not stored. */
  Recording(@Nullable LogWriter log, @Nullable Journal journal, ElfFiles files) {
    this.log = log;
    this.journal = journal;
    this.files = files;
  }

  /**
   * Reads the runs in one folder. One that cannot be read is a gap in the others, so that one
   * rank's full disk does not hide another's deadlock.
   */
  public static List<Run> readAll(List<Path> folders, Consumer<Run> onStart) {
    List<Recording> readable = new ArrayList<>();
    List<Failure> failures = new ArrayList<>();
    for (Path folder : folders) {
      try {
        readable.add(replay(folder, onStart));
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

  private static Recording replay(Path folder, Consumer<Run> onStart) {
    try (Recording recording = new Recording(null, null, new ElfFiles())) {
      onStart.accept(recording.run());
      LogReader.Ending ending =
          LogReader.exists(folder) ? LogReader.read(folder, recording::learn) : null;
      if (ending == null || !ending.whole()) {
        recording.goOnInJournal(folder, ending);
      } else if (ending.cutShort()) {
        recording.gap(Loss.LOG, "the log in " + folder + " is cut short, after its last event");
      }
      if (!recording.sawEvents) {
        throw new Failure(
            "the log in " + folder + " is empty or damaged: no event can be read from it");
      }
      if (recording.run().images().isEmpty()) {
        recording.gap(
            Loss.PROCESS,
            "no process was recorded: the command did not start, or ran without the shim");
      }
      return recording;
    }
  }

  // A journal that no watcher has drained, as `record` leaves, is logged now if its folder is
  // writable, while the libraries are still here to give their symbols.
  private void goOnInJournal(Path folder, LogReader.@Nullable Ending ending) {
    Path file = folder.resolve(Journal.FILE_NAME);
    if (ending != null && !Files.exists(file)) {
      gap(
          Loss.RECORDS,
          "the log in " + folder + " is damaged or cut off; what followed is missing");
      return;
    }
    Journal source;
    try {
      source = Journal.open(file, ending == null ? 0 : ending.journalPosition(), false);
    } catch (Failure e) {
      if (!sawEvents) {
        throw e;
      }
      gap(Loss.RECORDS, String.valueOf(e.getMessage()));
      return;
    }
    journal = source;
    log =
        ending == null && !source.hasWatcher() && Files.isWritable(folder)
            ? new LogWriter(folder)
            : null;
    drain();
    // The program may still be running, so the journal stays, and a later reader goes on in it.
    // That reader gets the counts of lost records anew, but will not pass the damage again.
    for (Event.Gap loss : source.losses()) {
      if (loss.equals(Journal.DAMAGE)) {
        gap(loss.loss(), loss.text());
      } else {
        model.accept(new Entry(run().lastTime(), 0, 0, loss));
      }
    }
    if (source.hasWatcher()) {
      gap(
          Loss.PROBE,
          "the watcher did not finish this log, so a hang after its last entry shows only if it is a cycle of recorded locks");
    }
    resolve();
    if (sawEvents) {
      flush(false);
    }
  }

  Run run() {
    return model.run();
  }

  /** Takes in what the watched processes have written since the last call. */
  void drain() {
    if (journal == null) {
      return;
    }
    Journal source = journal;
    // A writer that never pauses must not keep the watcher from its other work.
    int steps = source.isWatcher() ? WATCHER_STEPS : READER_STEPS;
    for (boolean more = true; more && steps > 0; steps--) {
      more =
          source.drain(
              raw -> {
                learn(raw);
                store(raw, true);
              });
      if (pendingBytes() > BATCH_BYTES || log == null) {
        flush(false);
      }
    }
  }

  void learn(RawEvent raw) {
    try {
      Entry entry = EventCodec.decode(raw);
      model.accept(entry);
      sawEvents |= !(entry.event() instanceof Event.Gap);
      if (entry.event() instanceof Event.FatalSignal && fatalSignals.size() < 1000) {
        fatalSignals.add(entry);
      }
    } catch (MalformedEventException e) {
      if (!sawMalformed) {
        sawMalformed = true;
        model.accept(
            new Entry(
                raw.time(),
                0,
                0,
                new Event.Gap(
                    Loss.RECORDS,
                    "some records make no sense, and were skipped (" + e.getMessage() + ")")));
      }
    }
  }

  private void store(RawEvent raw, boolean isHistory) {
    if (log == null) {
      return;
    }
    if (!isHistory || log.writtenBytes() <= LOG_LIMIT) {
      log.add(raw);
    } else if (!logIsFull) {
      logIsFull = true;
      gap(Loss.RECORDS, "the log reached 1 GiB; of what followed it has only the probes");
    }
  }

  /** Adds an event of the watcher's own. */
  void add(int pid, Event event) {
    RawEvent raw = EventCodec.encode(new Entry(run().lastTime(), pid, pid, event));
    learn(raw);
    store(raw, false);
  }

  void gap(Loss loss, String text) {
    Event.Gap gap = new Event.Gap(loss, Printable.of(text));
    if (run().wouldKeep(gap)) {
      add(0, gap);
    }
  }

  boolean lostRecords() {
    return journal != null && journal.lostRecords();
  }

  private int pendingBytes() {
    return log == null ? 0 : log.pendingBytes();
  }

  /** Whether the log has everything that the model has. */
  boolean isStored() {
    return !logFailed;
  }

  /** Commits to the log, and gives the journal its room back. A failure costs only the log. */
  void flush(boolean endsLog) {
    long position = journal == null ? 0 : journal.position();
    try {
      if (log != null && (endsLog || log.pendingBytes() > 0)) {
        log.flush(position, endsLog);
      }
    } catch (Failure e) {
      log = null;
      logFailed = true;
      if (journal == null || journal.isWatcher()) {
        gap(Loss.LOG, String.valueOf(e.getMessage()));
      }
    }
    if (journal != null) {
      journal.release(position);
    }
  }

  /** Analyses the run, after logging the symbols and crash stacks that its findings need. */
  Analysis resolve() {
    for (Entry fatal : List.copyOf(fatalSignals)) {
      ProcessImage image = run().image(fatal.pid());
      if (image != null
          && image.crashStack().isEmpty()
          && !image.openSpans(fatal.tid()).isEmpty()) {
        add(
            fatal.pid(),
            new Event.CrashStack(CrashStacks.of(image, (Event.FatalSignal) fatal.event(), files)));
      }
    }
    fatalSignals.clear();
    Analysis analysis = Analysis.of(List.of(run()));
    List<Place> places = run().takeUnresolved();
    if (places.isEmpty()) {
      return analysis;
    }
    try (Symbolizer symbolizer = new Symbolizer()) {
      for (Place place : places) {
        LoadedObject object = files.of(Objects.requireNonNull(place.library()));
        if (object != null) {
          add(0, symbolizer.symbol(object, place.offset()));
        }
      }
    }
    return Analysis.of(List.of(run()));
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
