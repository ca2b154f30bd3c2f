package org.initwatch.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.initwatch.event.Event;
import org.jspecify.annotations.Nullable;

/** What the log says about one thread. */
public final class ThreadHistory {
  private final int tid;
  private final long startTime;
  final List<Span> open = new ArrayList<>(0);
  String name = "";
  long handle;
  long stateAddress;
  Place routine = Place.NOWHERE;
  Turn turn = Turn.FIRST;

  /** Gives room for the stack of its last request or join. */
  @Nullable Supplier<Callers> lastCallers;

  @Nullable Moment createdAt;
  @Nullable Moment joinedAt;
  @Nullable Span lastLoad;
  @Nullable Span lastFailedLoad;
  Event.@Nullable Blocked blocked;
  private @Nullable RecordedWait openWait;
  private long lastTime;
  private long lastTimeWhenSeen;

  /** A stretch of one thread's life between two of its creates or joins. */
  public record Moment(ThreadHistory thread, long epoch) {}

  ThreadHistory(int tid, long startTime) {
    this.tid = tid;
    this.startTime = startTime;
    this.lastTime = startTime;
    this.lastTimeWhenSeen = startTime;
  }

  public int tid() {
    return tid;
  }

  public long startTime() {
    return startTime;
  }

  /** The time of its latest record. */
  public long lastTime() {
    return lastTime;
  }

  /** The same as it was at the latest snapshot or survey: a wait that was seen began no sooner. */
  public long lastTimeWhenSeen() {
    return lastTimeWhenSeen;
  }

  void recordedAt(long time) {
    lastTime = Math.max(lastTime, time);
    if (openWait != null) {
      openWait.close(time);
      openWait = null;
    }
  }

  void noteSeen() {
    lastTimeWhenSeen = lastTime;
  }

  RecordedWait beginWait(Event.Blocked wait, long time) {
    openWait = new RecordedWait(tid, wait.wanted().resource(), wait.owner(), time);
    return openWait;
  }

  public String name() {
    return name;
  }

  /** Its {@code pthread_t}. */
  public long handle() {
    return handle;
  }

  /** Where the shim keeps this thread's holds, or zero. */
  public long stateAddress() {
    return stateAddress;
  }

  /** The function it was started on. */
  public Place routine() {
    return routine;
  }

  /** What it is in the middle of, outermost first. */
  public List<Span> openSpans() {
    return Collections.unmodifiableList(open);
  }

  @Nullable Span innermostSpan() {
    return open.isEmpty() ? null : open.get(open.size() - 1);
  }

  public @Nullable Moment createdAt() {
    return createdAt;
  }

  public @Nullable Moment joinedAt() {
    return joinedAt;
  }

  public @Nullable Span lastFailedLoad() {
    return lastFailedLoad;
  }

  /** The wait that the shim saw it begin and not end, unless an alarm may have ended it. */
  public Event.@Nullable Blocked blocked() {
    return blocked;
  }
}
