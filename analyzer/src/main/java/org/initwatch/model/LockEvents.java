package org.initwatch.model;

import java.util.ArrayList;
import java.util.List;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;

/** Turns the events about locks into a process's {@link LockOrder}. */
final class LockEvents {
  private final ProcessImage image;
  private final ThreadHistory thread;
  private final long time;

  LockEvents(ProcessImage image, ThreadHistory thread, long time) {
    this.image = image;
    this.thread = thread;
    this.time = time;
  }

  void add(Event.Request request) {
    image
        .lockOrder()
        .requests
        .add(
            new LockOrder.Request(
                new ThreadHistory.Moment(thread, request.epoch()),
                use(request.wanted()),
                uses(request.held()),
                thread.innermostSpan(),
                time));
  }

  void add(Event.Joining join, ThreadHistory joined) {
    image
        .lockOrder()
        .joins
        .add(
            new LockOrder.Join(
                thread,
                joined,
                image.place(join.site()),
                uses(join.held()),
                uses(join.asked()),
                join.conditionMutexes(),
                thread.innermostSpan(),
                time));
  }

  /** The facts from which the first release's shim drew this conclusion. */
  static Event.Joining factsBehind(Event.JoinUnderLock join) {
    Hold held = join.lock();
    Hold asked = new Hold(typeOf(held), held.address(), held.generation(), join.requestSite());
    return new Event.Joining(
        join.joinedTid(), join.joinSite(), List.of(), List.of(held), List.of(asked));
  }

  private List<LockOrder.Use> uses(List<Hold> holds) {
    List<LockOrder.Use> uses = new ArrayList<>(holds.size());
    for (Hold hold : holds) {
      uses.add(use(hold));
    }
    return uses;
  }

  private LockOrder.Use use(Hold hold) {
    return new LockOrder.Use(
        new LockOrder.Lock(typeOf(hold), image.place(hold.address()), hold.generation()),
        hold.resource(),
        image.place(hold.site()));
  }

  private static Resource typeOf(Hold hold) {
    return hold.resource() == Resource.READ_LOCK ? Resource.WRITE_LOCK : hold.resource();
  }
}
