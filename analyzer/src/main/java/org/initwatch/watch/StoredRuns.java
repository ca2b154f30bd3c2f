package org.initwatch.watch;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.model.Run;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.store.journal.Journal;
import org.initwatch.store.queue.LogReader;
import org.initwatch.store.queue.LogWriter;
import org.jspecify.annotations.Nullable;

/** Reads runs back from their folders: the log, and then the journal from where the log stops. */
public final class StoredRuns {
  private static final int SEARCH_DEPTH = 3;

  private StoredRuns() {}

  /** The runs in a folder given to {@code --log}, or that folder itself if it is one run's. */
  public static List<Path> foldersIn(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new Failure(
          "no log at "
              + folder
              + (Files.exists(folder)
                  ? ": it is not a folder. Only analyze reads a core, and not from a pipe."
                  : ": there is no such folder or file"));
    }
    List<Path> runs = new ArrayList<>();
    search(folder, SEARCH_DEPTH, runs);
    if (runs.isEmpty()) {
      throw new Failure(
          "no log at " + folder + ". Give the folder that --log named, or a core file.");
    }
    return runs;
  }

  private static void search(Path folder, int depth, List<Path> runs) {
    if (LogReader.exists(folder) || Files.isRegularFile(folder.resolve(Journal.FILE_NAME))) {
      runs.add(folder);
    } else if (depth > 0) {
      try (Stream<Path> entries = Files.list(folder)) {
        entries
            .filter(Files::isDirectory)
            .sorted()
            .forEach(entry -> search(entry, depth - 1, runs));
      } catch (IOException | UncheckedIOException e) {
        throw new Failure("cannot read the log in " + folder, e);
      }
    }
  }

  /** One that cannot be read is a gap in the others. */
  public static List<Run> readAll(List<Path> folders, Consumer<Run> onStart) {
    return Recording.ofEach(folders, onStart, StoredRuns::read);
  }

  private static void read(Path folder, Recording recording) {
    LogReader.Ending ending =
        LogReader.exists(folder) ? LogReader.read(folder, recording::learn) : null;
    if (ending != null && !ending.whole() && !Files.exists(folder.resolve(Journal.FILE_NAME))) {
      recording.gap(
          Loss.RECORDS,
          "the log in " + folder + " is damaged or cut off; what followed is missing");
    } else if (ending == null || !ending.whole()) {
      goOnInJournal(folder, ending, recording);
    } else if (ending.cutShort()) {
      recording.gap(Loss.LOG, "the log in " + folder + " is cut short, after its last event");
    }
    if (!recording.hasEvents()) {
      throw new Failure(
          "the log in " + folder + " is empty or damaged: no event can be read from it");
    }
    if (recording.run().images().isEmpty() && recording.run().trials().isEmpty()) {
      recording.gap(
          Loss.PROCESS,
          "no process was recorded: the command did not start, or ran without the shim");
    }
  }

  // A journal that no watcher has drained, as `record` leaves, is logged now if its folder is
  // writable, while the libraries are still here to give their symbols.
  private static void goOnInJournal(
      Path folder, LogReader.@Nullable Ending ending, Recording recording) {
    Journal journal;
    try {
      journal =
          Journal.open(
              folder.resolve(Journal.FILE_NAME),
              ending == null ? 0 : ending.journalPosition(),
              false);
    } catch (Failure e) {
      if (!recording.hasEvents()) {
        throw e;
      }
      recording.gap(Loss.RECORDS, String.valueOf(e.getMessage()));
      return;
    }
    boolean isToBeLogged = ending == null && !journal.hasWatcher() && Files.isWritable(folder);
    recording.follow(journal, isToBeLogged ? new LogWriter(folder) : null);
    recording.drain();
    noteLosses(journal, recording);
    Resolver.analyse(recording, new ElfFiles());
    if (recording.hasEvents()) {
      recording.flush(false);
    }
  }

  // The program may still be running, so the journal stays, and a later reader goes on in it. That
  // reader gets the counts of lost records anew, but will not pass the damage again.
  private static void noteLosses(Journal journal, Recording recording) {
    for (Event.Gap loss : journal.losses()) {
      if (loss.equals(Journal.DAMAGE)) {
        recording.gap(loss.loss(), loss.text());
      } else {
        recording.learn(new Entry(recording.run().lastTime(), 0, 0, loss));
      }
    }
    if (journal.hasWatcher()) {
      recording.gap(
          Loss.PROBE,
          "the watcher did not finish this log, so a hang after its last entry shows only if it is a cycle of recorded locks");
    }
  }
}
