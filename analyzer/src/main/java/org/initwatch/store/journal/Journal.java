package org.initwatch.store.journal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Loss;
import org.initwatch.store.journal.JournalFormat.Field;
import org.initwatch.store.journal.RecordScanner.Hole;

/** Reads the file that watched processes write. They can scribble on it, so nothing is trusted. */
public final class Journal implements AutoCloseable {
  public static final String FILE_NAME = "journal";

  /** What {@link #losses} says of bytes that are no record. */
  public static final Event.Gap DAMAGE =
      new Event.Gap(Loss.RECORDS, "part of the journal is damaged or cut off, and was skipped");

  private static final int HOLE_LIMIT = 4096;
  private static final int HOLE_COST = 8 << 10;
  private static final long POSITION_LIMIT = 1L << 56;

  /** For this many bytes after it, an unfinished record keeps the ring from being reused. */
  private static final long HOLE_PATIENCE = JournalFormat.CAPACITY / 8;

  private final JournalFile file;
  private final RecordScanner scanner;
  private final boolean asWatcher;
  private List<Hole> holes = new ArrayList<>();
  private long position;
  private long released;
  private boolean damaged;

  private Journal(JournalFile file, long position, boolean asWatcher) {
    this.file = file;
    this.scanner = new RecordScanner(file);
    this.position = position;
    this.asWatcher = asWatcher;
  }

  /** Opens a journal to read on from a position; only the watcher opens it for writing. */
  public static Journal open(Path path, long position, boolean asWatcher) {
    JournalFile file = JournalFile.open(path, asWatcher);
    try {
      // The watcher's journal is its launcher's; a program that scribbles early must not stop it.
      if (!asWatcher) {
        file.requireKnownFormat();
      }
      return new Journal(file, isPosition(position) ? position : 0, asWatcher);
    } catch (Failure e) {
      file.close();
      throw e;
    }
  }

  /**
   * Passes on some of the records written since the last call, each thread's in order. Returns
   * whether there are more.
   */
  public boolean drain(Consumer<RawEvent> sink) {
    long end = reserved();
    if (!isCredible(end)) {
      return salvage(end, sink);
    }
    // Holes are read after the newer records and passed on before them: whoever wrote a newer
    // record had finished the older one.
    List<RawEvent> newer = new ArrayList<>();
    List<Hole> found = new ArrayList<>();
    if (position < end) {
      position = scanner.scan(position, end, newer::add, found);
    }
    revisitHoles(end, found, sink);
    newer.forEach(sink);
    if (position < end) {
      return true;
    }
    mendHeader();
    return !newer.isEmpty() && !isCredible(reserved());
  }

  // The kernel does not promise to copy a word in one piece.
  private long reserved() {
    long end = file.get(Field.RESERVED);
    return isCredible(end) ? end : file.get(Field.RESERVED);
  }

  private boolean isCredible(long end) {
    if (end != position) {
      return isPosition(end) && end > position && end - position <= JournalFormat.CAPACITY;
    }
    return !JournalFormat.isCommitAt(end, file.commitAt(end)) || file.get(Field.RESERVED) != end;
  }

  private static boolean isPosition(long value) {
    return value >= 0 && value < POSITION_LIMIT && value % 8 == 0;
  }

  private void revisitHoles(long end, List<Hole> found, Consumer<RawEvent> sink) {
    List<Hole> remaining = new ArrayList<>();
    long covered = 0;
    for (Hole hole : holes) {
      long commit = file.commitAt(hole.start());
      boolean claimed = JournalFormat.isCommitAt(hole.start(), commit);
      if (!claimed && (hole.announced() || end - hole.start() > JournalFormat.CAPACITY)) {
        giveUp(hole); // The ring has gone over it.
      } else if (hole.announced() && JournalFormat.isUnfinished(commit)) {
        remaining.add(hole);
      } else if (covered < hole.end()) {
        covered = scanner.scan(Math.max(covered, hole.start()), hole.end(), sink, remaining);
      }
    }
    // A record that a scan ended in the middle of has left a hole on either side.
    for (Hole hole : found) {
      if (covered < hole.end()) {
        remaining.add(new Hole(Math.max(covered, hole.start()), hole.end(), hole.announced()));
      }
    }
    position = Math.max(position, covered);
    holes = remaining;
    if (!holes.isEmpty()) {
      limitHoles();
    }
  }

  // A writer announces its record two instructions after it takes the room, so few are in between.
  private void limitHoles() {
    long unannounced = 0;
    for (Hole hole : holes) {
      unannounced += hole.announced() ? 0 : HOLE_COST + hole.end() - hole.start();
    }
    if (unannounced > RecordScanner.STRETCH) {
      damaged = true;
      holes.removeIf(hole -> !hole.announced());
    }
    List<Hole> oldest = holes.subList(0, Math.max(0, holes.size() - HOLE_LIMIT));
    oldest.forEach(this::giveUp);
    oldest.clear();
  }

  // A writer that was killed leaves an announced hole; anything else is damage.
  private void giveUp(Hole hole) {
    damaged |= !hole.announced();
  }

  // Either the header is damaged or the ring went round. The tags tell which records are there.
  private boolean salvage(long claimedEnd, Consumer<RawEvent> sink) {
    damaged = true;
    long before = position;
    position = endOfRecords(position, sink);
    if (position > before) {
      return true;
    }
    if (isPosition(claimedEnd) && claimedEnd - JournalFormat.CAPACITY > position) {
      long lastRound = (claimedEnd - 1) / JournalFormat.CAPACITY * JournalFormat.CAPACITY;
      long lastRecord = Math.max(lastRound, claimedEnd - JournalFormat.RECORD_LIMIT);
      if (endOfRecords(lastRecord, unused -> {}) > lastRecord) {
        position = claimedEnd - JournalFormat.CAPACITY;
        return true;
      }
    }
    if (asWatcher) {
      file.set(Field.RESERVED, position); // The writers have stopped, and now go on here.
    }
    mendHeader();
    return false;
  }

  private long endOfRecords(long from, Consumer<RawEvent> sink) {
    List<Hole> found = new ArrayList<>();
    long end = scanner.scan(from, from + RecordScanner.STRETCH, sink, found);
    Hole last = found.isEmpty() ? null : found.get(found.size() - 1);
    return last != null && last.end() == end && !last.announced() ? last.start() : end;
  }

  // Without these words no new process would record, and the others would find no room.
  private void mendHeader() {
    mend(Field.MAGIC, JournalFormat.MAGIC);
    mend(Field.VERSION, JournalFormat.VERSION);
    if (asWatcher) {
      mend(Field.CONSUMED, released);
    }
  }

  private void mend(Field field, long value) {
    if (file.get(field) != value) {
      damaged = true;
      if (asWatcher) {
        file.set(field, value);
      }
    }
  }

  /** Everything before this has been passed on, but for records still being written. */
  public long position() {
    return position;
  }

  /** Lets writers reuse the room before a position. */
  public void release(long upTo) {
    long free = upTo;
    for (Hole hole : holes) {
      free = position - hole.start() < HOLE_PATIENCE ? Math.min(free, hole.start()) : free;
    }
    if (asWatcher && free != released && file.set(Field.CONSUMED, free)) {
      released = free;
    }
  }

  /** Whether this reader is the one that empties the journal. */
  public boolean isWatcher() {
    return asWatcher;
  }

  /** Whether the journal was made by {@code run}, as opposed to {@code record}. */
  public boolean hasWatcher() {
    return file.get(Field.HEARTBEAT) != 0;
  }

  /** Whether it was made on this machine, since that was last started. */
  public boolean isOfRunningKernel() {
    long maker = file.get(Field.KERNEL);
    return maker != 0 && maker == JournalFormat.runningKernel();
  }

  /** Shows the launcher, which gives up on a stuck watcher, that this one works. */
  public void showHeartbeat(long beat) {
    file.set(Field.HEARTBEAT, beat);
  }

  /** Tells the shim which thread may get a trap that is not its own, should the watcher die. */
  public void noteStepped(int tid) {
    file.set(Field.STEPPED, tid);
  }

  /** Whether the launcher says that the command has ended. */
  public boolean claimsFinished() {
    return file.get(Field.FINISHED) != 0;
  }

  /** Whether a record that the deadlock rules might need was lost. */
  public boolean lostRecords() {
    return damaged || file.get(Field.LOST_RECORDS) != 0;
  }

  /** What was lost, for a reader that will read no more. */
  public List<Event.Gap> losses() {
    holes.forEach(this::giveUp);
    holes.clear();
    // An end that was moved back to a wiped record looks true, but for the records beyond it.
    damaged |= endOfRecords(position, unused -> {}) > position && reserved() == position;
    List<Event.Gap> gaps = new ArrayList<>();
    addLoss(gaps, Loss.RECORDS, file.get(Field.LOST_RECORDS), "records");
    addLoss(gaps, Loss.PREDICTION, file.get(Field.LOST_REQUESTS), "lock requests and look-ups");
    if (damaged || file.size() < JournalFormat.FIRST_SIZE) {
      gaps.add(DAMAGE);
    }
    if (asWatcher && file.isRemoved()) {
      gaps.add(
          new Event.Gap(
              Loss.PROCESS,
              "the journal was removed during the run, so later programs were not recorded"));
    }
    return gaps;
  }

  private void addLoss(List<Event.Gap> gaps, Loss loss, long count, String what) {
    if (count != 0) {
      gaps.add(
          new Event.Gap(
              loss,
              Long.toUnsignedString(count)
                  + " "
                  + what
                  + " were lost: the journal was full or could not grow. Check the free space, ulimit -f and ulimit -v"
                  + (hasWatcher() ? "." : ", or use run, which empties it.")));
    }
  }

  @Override
  public void close() {
    file.close();
  }
}
