package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.initwatch.event.Activity;
import org.initwatch.event.Background;
import org.initwatch.event.Clue;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.finding.Act;
import org.initwatch.finding.Advice;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** Finds what went wrong earlier in a thread's open activities, and may have set a fault off. */
final class Triggers {
  private static final int LEFT_BEHIND_LIMIT = 3;

  private Triggers() {}

  static List<Advice.Trigger> fromClues(Background background, ThreadSample thread) {
    List<Advice.Trigger> triggers = new ArrayList<>();
    background
        .cluesOf(thread.tid(), Clue.Kind.HANDLER)
        .forEach(
            clue ->
                triggers.add(
                    new Advice.InHandler(thread.name(), (int) clue.number(), clue.name())));
    background
        .cluesOf(thread.tid(), Clue.Kind.LIMIT)
        .forEach(clue -> triggers.add(new Advice.Limit(clue.name(), clue.number())));
    background
        .cluesOf(thread.tid(), Clue.Kind.KEEPS_ALIVE)
        .forEach(clue -> triggers.add(new Advice.KeptAlive(thread.name())));
    background
        .cluesOf(thread.tid(), Clue.Kind.GPU_BUSY)
        .forEach(clue -> triggers.add(new Advice.GpuBusy()));
    return triggers;
  }

  /** The thread that had what a forked child waits for, or else the first that stayed behind. */
  static List<Advice.Trigger> leftBehind(Background background, Wait wait) {
    List<Advice.Trigger> others = new ArrayList<>();
    for (ThreadSample thread : background.leftBehind()) {
      for (Hold hold : thread.holds()) {
        if (hold.address() == wait.address()) {
          return List.of(
              leftBehind(thread, Act.of(Act.Verb.HOLDS, hold.resource(), wait.label()), hold));
        }
      }
      others.add(leftBehind(thread, null, new Hold(Resource.NONE, 0, 0, 0)));
    }
    return others.stream().distinct().limit(LEFT_BEHIND_LIMIT).toList();
  }

  private static Advice.Trigger leftBehind(ThreadSample thread, @Nullable Act held, Hold hold) {
    List<Frame> frames = thread.shownFrames();
    Optional<Frame> place =
        frames.stream()
            .filter(frame -> frame.stack() == hold.site() && hold.line() != 0)
            .map(frame -> frame.atLine(hold.line()))
            .findFirst()
            .or(() -> frames.stream().filter(Stacks::isUsersScript).findFirst())
            .or(() -> frames.stream().findFirst());
    return new Advice.LeftBehind(
        thread.name(), held, place.map(Frame::file).orElse(""), place.map(Frame::line).orElse(0));
  }

  static List<Advice.Trigger> of(ProcessImage process, int tid, List<Span> spans) {
    List<Advice.Trigger> triggers = new ArrayList<>();
    ThreadHistory thread = process.thread(tid);
    Span failed = thread == null ? null : thread.lastFailedLoad();
    Span within = failed == null ? null : failed.parent();
    // Runtimes try optional libraries all the time. A failure matters if it was the initialiser's
    // own, or if the process gave up afterwards.
    if (failed != null
        && within != null
        && spans.contains(within)
        && (failed.caller().library() == within.subject()
            || spans.get(spans.size() - 1).activity() == Activity.EXIT)) {
      triggers.add(new Advice.FailedLoad(failed.operation(), within.operation(), failed.error()));
    }
    for (Span span : spans) {
      Span parent = span.parent();
      if (span.activity() == Activity.EXIT
          && parent != null
          && parent.activity() != Activity.TEST) {
        triggers.add(new Advice.ExitInside(parent.operation()));
      }
    }
    return triggers;
  }
}
