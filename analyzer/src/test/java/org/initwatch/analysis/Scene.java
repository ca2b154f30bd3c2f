package org.initwatch.analysis;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Activity;
import org.initwatch.event.Background;
import org.initwatch.event.Clue;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.event.Outcome;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Trait;
import org.initwatch.event.Wait;
import org.initwatch.finding.Finding;
import org.initwatch.model.RunBuilder;

/** Writes the events of a made-up process, and analyses them. */
final class Scene {
  static final int PID = 100;
  private static final long LIBRARY_SIZE = 0x10000;

  private final RunBuilder builder = new RunBuilder();
  private final List<String> libraries = new ArrayList<>();
  private final Deque<Event.Begin> open = new ArrayDeque<>();
  private final List<ThreadSample> threads = new ArrayList<>();
  private long time;
  final List<Clue> clues = new ArrayList<>();
  final Map<String, List<String>> needs = new HashMap<>();
  final Map<String, Trait> traits = new HashMap<>();
  long constructors = 2;
  long memoryKills;
  long caughtSignals;
  long programSignals;
  boolean alarmSet;
  boolean idlesOnItsOwn;
  boolean mapsDevice;
  boolean forked;
  boolean allThreads = true;

  Scene() {
    record(PID, new Event.ProcessStart(1, 0, 0, 0, "/opt/app"));
  }

  void record(int tid, Event event) {
    builder.accept(new Entry(++time, PID, tid, event));
  }

  /** An address in a library, which is loaded now if it is new. */
  long in(String library) {
    boolean isNew = !libraries.contains(library);
    if (isNew) {
      libraries.add(library);
    }
    long base = LIBRARY_SIZE * (libraries.indexOf(library) + 1);
    if (isNew) {
      record(
          PID,
          new Event.ObjectLoaded(
              base,
              base,
              base + LIBRARY_SIZE,
              Trait.CONSTRUCTORS_WATCHED.bit()
                  | traits.getOrDefault(library, Trait.CONSTRUCTORS_WATCHED).bit(),
              "/opt/" + library,
              library,
              "",
              needs.getOrDefault(library, List.of())));
    }
    return base + 0x100;
  }

  /**
   * Begins an activity of the main thread. The stack is that of a frame's index from the outside.
   */
  void begin(Activity activity, int framesOutside, String caller, String subject, String name) {
    open.push(
        new Event.Begin(
            activity,
            stackOf(framesOutside) + 8,
            caller.isEmpty() ? 0 : in(caller),
            subject.isEmpty() ? 0 : in(subject),
            activity == Activity.CONSTRUCTOR ? constructors : 0,
            name));
    record(PID, open.element());
  }

  void end() {
    Event.Begin begin = open.pop();
    record(PID, new Event.End(begin.activity(), begin.stack(), Outcome.SUCCEEDED, 0));
  }

  /** Frames given outermost first, as {@code library:function}. */
  static List<Frame> stack(String... calls) {
    List<Frame> frames = new ArrayList<>();
    for (int i = 0; i < calls.length; i++) {
      String[] parts = calls[i].split(":", 2);
      frames.add(
          0,
          new Frame(
              Language.NATIVE,
              stackOf(i),
              "/opt/" + parts[0],
              0x100,
              parts[1].hashCode() & 0xff,
              parts[1],
              "",
              "",
              0));
    }
    return frames;
  }

  private static long stackOf(int index) {
    return 0x7000_0000 - 0x40L * index;
  }

  void thread(int tid, Wait.State state, Resource resource, List<Integer> owners, String... calls) {
    threads.add(
        new ThreadSample(
            tid,
            "t" + tid,
            new Wait(state, resource, 0x9000_0000L + tid, owners, ""),
            List.of(),
            stack(calls)));
  }

  /** So that the next analysis adds no snapshot. */
  void forgetThreads() {
    threads.clear();
  }

  List<Finding> findings() {
    return analysis().findings();
  }

  Analysis analysis() {
    if (!threads.isEmpty()) {
      record(
          PID,
          new Event.Snapshot(
              "app",
              caughtSignals,
              false,
              mapsDevice,
              forked,
              allThreads,
              List.copyOf(threads),
              programSignals,
              alarmSet,
              idlesOnItsOwn,
              Background.NONE.with(List.of(), clues)));
    }
    return Analysis.of(List.of(builder.run()));
  }

  List<String> rules() {
    return findings().stream().map(finding -> finding.rule().id()).toList();
  }
}
