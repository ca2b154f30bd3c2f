package org.initwatch.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;

/** Decides what the model of a long run keeps, and says what it leaves out. */
final class Retention {
  /** Of each kind of history, a run keeps this many items. A large item counts as several. */
  static final int HISTORY_LIMIT = 150_000;

  private static final int CHARACTERS_PER_ITEM = 256;

  /** The state of processes is weighed in units of about 150 bytes. */
  private static final int STATE_LIMIT = 600_000;

  private static final int CENSUS_GAP = 200_000;
  private static final int IMAGE_WEIGHT = 6;
  private static final int THREAD_WEIGHT = 2;

  /** What is kept for prediction and for the timeline. Finding a hang needs none of it. */
  enum History {
    SPANS("loads and initialisers"),
    LIBRARIES("loaded libraries"),
    LOOKUPS("symbol look-ups"),
    REQUESTS("lock requests"),
    LABELS("names of Java locks"),
    SYMBOLS("symbols");

    private final String noun;

    History(String noun) {
      this.noun = noun;
    }
  }

  /** What is lost with a process, least first. */
  private enum Worth {
    NOTHING,
    HISTORY,
    MAY_BE_ALIVE,
    EVIDENCE
  }

  private record Candidate(ProcessImage image, Worth worth) {}

  private final Run run;
  private final Map<History, int[]> used = new EnumMap<>(History.class);
  private int growth;
  private int details;

  Retention(Run run) {
    this.run = run;
  }

  /** Takes the room for something of this size, if there is any. */
  boolean admits(History history, int items, int characters) {
    int[] count = used.computeIfAbsent(history, unused -> new int[1]);
    if (count[0] > HISTORY_LIMIT) {
      return false;
    }
    count[0] += items + characters / CHARACTERS_PER_ITEM;
    if (count[0] > HISTORY_LIMIT) {
      note(
          Loss.PREDICTION,
          "the run has too many "
              + history.noun
              + " to keep the later ones; hangs are still found");
    }
    return count[0] <= HISTORY_LIMIT;
  }

  /** The same for what only adds to a report, such as a stack, and so is left out unsaid. */
  boolean hasRoomForDetail(int items) {
    details = Math.min(details + items, HISTORY_LIMIT + 1);
    return details <= HISTORY_LIMIT;
  }

  /** Call between events, since it may forget processes and threads. */
  void afterEvent(int addedWeight) {
    growth += addedWeight;
    if (growth >= CENSUS_GAP) {
      growth = 0;
      takeCensus();
    }
  }

  private void takeCensus() {
    if (weightOfRun() > STATE_LIMIT) {
      run.images.forEach(Retention::forgetEndedThreads);
      forgetProcesses(weightOfRun() - STATE_LIMIT * 3 / 4);
    }
  }

  private long weightOfRun() {
    long weight = 0;
    for (ProcessImage image : run.images) {
      weight += weightOf(image);
    }
    return weight;
  }

  static int weightOf(ProcessImage image) {
    int weight = IMAGE_WEIGHT + image.mapped.size() + image.lockOrder().handedOverUntil.size();
    for (ThreadHistory thread : image.threads.values()) {
      weight += THREAD_WEIGHT + thread.open.size();
    }
    return weight;
  }

  // No record says that a detached thread has ended, but a later thread gets its handle.
  private static void forgetEndedThreads(ProcessImage image) {
    image
        .threads
        .values()
        .removeIf(
            thread ->
                thread.joinedAt != null
                    || (thread.handle != 0 && image.threadsByHandle.get(thread.handle) != thread));
  }

  private void forgetProcesses(long excess) {
    List<Candidate> candidates = new ArrayList<>(run.images.size());
    run.images.forEach(image -> candidates.add(new Candidate(image, worthOf(image))));
    candidates.sort(
        Comparator.comparing(Candidate::worth).thenComparingLong(each -> each.image.lastTime));
    Set<ProcessImage> forgotten = new HashSet<>();
    Worth highest = Worth.NOTHING;
    for (Candidate candidate : candidates) {
      if (excess > 0 || candidate.worth == Worth.NOTHING) {
        excess -= weightOf(candidate.image);
        forgotten.add(candidate.image);
        run.current.remove(candidate.image.pid(), candidate.image);
        highest = candidate.worth;
      }
    }
    run.images.removeIf(forgotten::contains);
    switch (highest) {
      case NOTHING -> {}
      case HISTORY ->
          note(Loss.PREDICTION, "the run has too many processes to keep all that have ended");
      case MAY_BE_ALIVE ->
          note(
              Loss.PROCESS,
              "the run has too many processes; the quietest were watched without their records");
      case EVIDENCE ->
          note(Loss.RECORDS, "the run has too many processes or threads; some were not analysed");
    }
  }

  private Worth worthOf(ProcessImage image) {
    if (holdsEvidence(image)) {
      return Worth.EVIDENCE;
    }
    if (isCurrent(image) && !image.exiting) {
      return Worth.MAY_BE_ALIVE;
    }
    return image.libraries.isEmpty()
            && image.spans.isEmpty()
            && image.lookups.isEmpty()
            && image.lockOrder().requests.isEmpty()
            && image.lockOrder().joins.isEmpty()
        ? Worth.NOTHING
        : Worth.HISTORY;
  }

  private boolean isCurrent(ProcessImage image) {
    return run.current.get(image.pid()) == image && image.waitStatus == null;
  }

  // Without its handed-over mutexes, a living process could be taken for deadlocked.
  private boolean holdsEvidence(ProcessImage image) {
    if (image.snapshot != null
        || image.fatalSignal != null
        || image.timedOut
        || !image.missingLibraries.isEmpty()
        || (isCurrent(image) && !image.lockOrder().handedOverUntil.isEmpty())) {
      return true;
    }
    for (ThreadHistory thread : image.threads.values()) {
      if (thread.blocked != null
          || (isCurrent(image)
              && !thread.open.isEmpty()
              && thread.open.get(thread.open.size() - 1).activity() != Activity.EXIT)) {
        return true;
      }
    }
    return false;
  }

  void note(Loss loss, String text) {
    Event.Gap gap = new Event.Gap(loss, text);
    if (run.wouldKeep(gap)) {
      run.gaps.add(gap);
    }
  }
}
