package org.initwatch.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Outcome;
import org.initwatch.event.Resource;
import org.jspecify.annotations.Nullable;

/** One activity of one thread, from its begin to its end. */
public final class Span {
  private static final int HELD_LIMIT = 32;

  private final Event.Begin begin;
  private final int tid;
  private final long start;
  private final @Nullable Span parent;
  private final Place caller;
  private final int depth;
  private @Nullable Library subject;
  private long end;
  private boolean open = true;
  private Outcome outcome = Outcome.UNKNOWN;
  private String error = "";
  private List<Held> held = List.of();

  /** A lock that a load was made under. {@code library} has the lock, or else took it. */
  public record Held(Resource resource, Library library) {}

  Span(
      Event.Begin begin,
      int tid,
      long start,
      @Nullable Span parent,
      Place caller,
      @Nullable Library subject) {
    this.begin = begin;
    this.tid = tid;
    this.start = start;
    this.end = start;
    this.parent = parent;
    this.caller = caller;
    this.subject = subject;
    this.depth = parent == null ? 0 : parent.depth + 1;
  }

  public Activity activity() {
    return begin.activity();
  }

  /** The name given to a load, or the Java class, hook or test; otherwise empty. */
  public String name() {
    return begin.name();
  }

  /** The mode given to a load, or the number of a library's constructors; zero if not known. */
  public long flags() {
    return begin.flags();
  }

  /** The stack pointer at the begin, or zero. */
  public long stack() {
    return begin.stack();
  }

  public int tid() {
    return tid;
  }

  public long start() {
    return start;
  }

  /** For an open span, or one whose end was noticed late, the last moment seen inside it. */
  public long end() {
    return end;
  }

  public boolean isOpen() {
    return open;
  }

  public @Nullable Span parent() {
    return parent;
  }

  /** The activities that it is inside, outermost first, and then itself. */
  public List<Span> path() {
    List<Span> path = new ArrayList<>();
    for (Span span = this; span != null; span = span.parent) {
      path.add(span);
    }
    Collections.reverse(path);
    return path;
  }

  public int depth() {
    return depth;
  }

  public Place caller() {
    return caller;
  }

  /** The object opened, closed or initialised, or the tool that answered. */
  public @Nullable Library subject() {
    return subject;
  }

  public Outcome outcome() {
    return outcome;
  }

  /** What dlerror said of a failed load, if the program asked. */
  public String error() {
    return error;
  }

  /** For a load inside another activity: what was taken since any load around it began. */
  public List<Held> held() {
    return held;
  }

  public Operation operation() {
    return new Operation(activity(), name(), subject == null ? "" : subject.name());
  }

  /** Whether this is a constructor that a load runs although another brought its library in. */
  public boolean isConstructorOfAnotherLoad() {
    return activity() == Activity.CONSTRUCTOR
        && parent != null
        && parent.activity().isLoad()
        && subject != null
        && subject.loadedBy() != parent
        && subject.loadTime() <= parent.start();
  }

  void sawActivityAt(long time) {
    end = Math.max(end, time);
  }

  void close(long time, Outcome how, @Nullable Library result) {
    open = false;
    outcome = how;
    if (!how.noticedLate()) {
      sawActivityAt(time);
    }
    if (result != null) {
      subject = result;
    }
    if (parent != null) {
      parent.sawActivityAt(end);
    }
  }

  void isUnder(Held lock) {
    held = Stream.concat(held.stream(), Stream.of(lock)).distinct().limit(HELD_LIMIT).toList();
  }

  void passTo(@Nullable Library tool) {
    subject = tool;
  }

  void explain(String message) {
    error = message;
  }
}
