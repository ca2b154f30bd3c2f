package org.initwatch.report.html;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Activity;
import org.initwatch.event.Resource;
import org.initwatch.explain.StepWords;
import org.initwatch.explain.Titles;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.RecordedWait;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;
import org.initwatch.report.text.Timeline;

/** What the timeline of one process draws. A bar is known by its index. */
final class Bars {
  /** The depth of what is drawn below a thread's activities. */
  private static final int STATE_ROW = -1;

  /** Times are in nanoseconds. The page has a colour for each kind. */
  record Bar(
      int tid,
      int depth,
      long start,
      long length,
      String kind,
      boolean unfinished,
      String title,
      String detail) {}

  private final Track track;
  private final ProcessImage process;
  private final List<Bar> bars = new ArrayList<>();
  private final Map<Span, Integer> ofSpans = new HashMap<>();
  private final Map<Integer, Integer> openWaits = new HashMap<>();
  private final Map<Bar, Integer> marks = new HashMap<>();
  private final Set<Integer> linked = new HashSet<>();

  Bars(Track track) {
    this.track = track;
    this.process = track.process();
    process.spans().forEach(span -> ofSpans.put(span, add(barOf(span))));
    process.waits().forEach(this::addWait);
  }

  List<Bar> all() {
    return Collections.unmodifiableList(bars);
  }

  /** Whether a page that is full must still have it. */
  boolean matters(int index) {
    return bars.get(index).unfinished() || linked.contains(index);
  }

  int linkTo(Span span) {
    return link(ofSpans.computeIfAbsent(span, unkept -> add(barOf(unkept))));
  }

  /** A moment, such as a crash, or the request at which a hazard's thread would wait. */
  int mark(Finding.Actor actor, long time, String detail) {
    Bar bar =
        new Bar(actor.tid(), STATE_ROW, time, 0, "moment", false, StepWords.doing(actor), detail);
    return link(marks.computeIfAbsent(bar, this::add));
  }

  /** What a thread was doing when it was looked at. */
  int stateOf(Finding.Actor actor) {
    Integer known = openWaits.get(actor.tid());
    if (known == null) {
      known = add(seen(actor));
      openWaits.put(actor.tid(), known);
    } else {
      // The probe knows the lock's name, which the shim's record lacks.
      Bar bar = bars.get(known);
      bars.set(
          known,
          new Bar(
              bar.tid,
              bar.depth,
              bar.start,
              bar.length,
              bar.kind,
              bar.unfinished,
              StepWords.doing(actor),
              bar.detail));
    }
    return link(known);
  }

  private Bar seen(Finding.Actor actor) {
    ThreadHistory thread = process.thread(actor.tid());
    long start = thread == null ? process.startTime() : thread.lastTimeWhenSeen();
    boolean wentOn = thread != null && thread.lastTime() > start;
    long end = wentOn ? Track.endOfStall(track.run(), process) : track.end();
    return new Bar(
        actor.tid(),
        STATE_ROW,
        start,
        Math.max(0, end - start),
        actor.doing().verb() == Act.Verb.RUNS ? "other" : "seen",
        !wentOn,
        StepWords.doing(actor),
        "(seen by the probe; drawn from the thread's last record, so it may have begun later)");
  }

  private void addWait(RecordedWait wait) {
    int index =
        add(
            new Bar(
                wait.tid(),
                STATE_ROW,
                wait.start(),
                Math.max(0, (wait.isOpen() ? track.end() : wait.end()) - wait.start()),
                "wait",
                wait.isOpen(),
                StepWords.of(new Act(Act.Verb.WAITS, wait.resource(), "", wait.owner())),
                wait.owner() == 0 || wait.resource() == Resource.THREAD
                    ? ""
                    : "(held by thread " + wait.owner() + ")"));
    if (wait.isOpen()) {
      openWaits.put(wait.tid(), index);
    }
  }

  private Bar barOf(Span span) {
    return new Bar(
        span.tid(),
        span.depth(),
        span.start(),
        track.duration(span),
        kind(span.activity()),
        Track.isUnfinished(span),
        Titles.of(span),
        Timeline.remarks(span).strip());
  }

  private static String kind(Activity activity) {
    return switch (activity) {
      case DLOPEN, DLMOPEN, DLCLOSE, JAVA_LOAD, PANAMA_LOOKUP -> "load";
      case CONSTRUCTOR, JNI_ONLOAD -> "constructor";
      case CLASS_INIT -> "class";
      default -> activity.isToolStart() ? "tool" : "other";
    };
  }

  private int add(Bar bar) {
    bars.add(bar);
    return bars.size() - 1;
  }

  private int link(int index) {
    linked.add(index);
    return index;
  }
}
