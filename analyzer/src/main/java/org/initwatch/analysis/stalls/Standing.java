package org.initwatch.analysis.stalls;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.initwatch.event.Background;
import org.initwatch.event.Clue;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.ProcessImage;
import org.jspecify.annotations.Nullable;

/** One process as it stood, with its place among the others. */
public final class Standing {
  static final Wait UNSEEN = Wait.of(Wait.State.HOUSEKEEPING, "unseen");

  private final ProcessImage image;
  private final Event.@Nullable Snapshot snapshot;
  private final List<Waiter> threads;
  final List<Standing> children = new ArrayList<>(0);
  @Nullable Standing parent;

  /** Without a snapshot, only the threads that have begun something are known. */
  Standing(ProcessImage image, Event.@Nullable Snapshot snapshot) {
    this.image = image;
    this.snapshot = snapshot;
    // A runtime may have a dozen idle threads of its own, which say nothing.
    List<ThreadSample> samples =
        snapshot != null
            ? snapshot.threads().stream()
                .filter(
                    thread ->
                        thread.waiting().state() != Wait.State.HOUSEKEEPING
                            || !snapshot
                                .background()
                                .cluesOf(thread.tid(), Clue.Kind.KEEPS_ALIVE)
                                .isEmpty())
                .toList()
            : image.threads().stream()
                .filter(thread -> !thread.openSpans().isEmpty())
                .map(thread -> unseen(thread.tid()))
                .toList();
    threads =
        (samples.isEmpty() ? List.of(unseen(image.pid())) : samples)
            .stream().map(sample -> new Waiter(this, sample)).toList();
  }

  /** The last moment of a process that a signal killed. */
  Standing(ProcessImage dead, ThreadSample thread) {
    image = dead;
    snapshot = null;
    threads = List.of(new Waiter(this, thread));
  }

  private ThreadSample unseen(int tid) {
    return unseen(tid, image.threadName(tid), List.of());
  }

  static ThreadSample unseen(int tid, String name, List<Frame> frames) {
    return new ThreadSample(tid, name, UNSEEN, List.of(), frames);
  }

  public ProcessImage image() {
    return image;
  }

  public String program() {
    return image.program().isEmpty() && snapshot != null ? snapshot.name() : image.program();
  }

  public Background background() {
    return snapshot == null ? Background.NONE : snapshot.background();
  }

  public List<Waiter> threads() {
    return threads;
  }

  /** The thread that whoever waits for the process is waiting for. */
  Waiter head() {
    Waiter first = threads.get(0);
    boolean joinsOne = !first.waiting().owners().isEmpty();
    return threads.stream()
        .filter(thread -> !joinsOne && thread.has(Clue.Kind.KEEPS_ALIVE))
        .findFirst()
        .orElse(first);
  }

  Optional<Waiter> thread(int tid) {
    return threads.stream().filter(thread -> thread.sample().tid() == tid).findFirst();
  }

  boolean mayLackParentsThreads() {
    return snapshot != null && snapshot.forked();
  }

  boolean idlesOnItsOwn() {
    return snapshot != null && snapshot.idlesOnItsOwn();
  }

  /** The children that were killed against its will, the latest last. */
  public List<Event.ChildKilled> deaths() {
    return Stream.concat(
            image.killedChildren().stream(),
            background().cluesOf(0, Clue.Kind.DEAD_CHILD).stream()
                .filter(clue -> Signals.has(Signals.VIOLENT, (int) clue.number()))
                .map(clue -> new Event.ChildKilled(clue.subject(), (int) clue.number())))
        .distinct()
        .toList();
  }
}
