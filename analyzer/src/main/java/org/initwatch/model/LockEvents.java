package org.initwatch.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.model.Retention.History;
import org.jspecify.annotations.Nullable;

/** Turns the events about locks into a process's {@link LockOrder}. */
final class LockEvents {
  private static final int SEARCH_LIMIT = 5_000;

  private final ProcessImage image;
  private final ThreadHistory thread;
  private final long time;

  LockEvents(ProcessImage image, ThreadHistory thread, long time) {
    this.image = image;
    this.thread = thread;
    this.time = time;
  }

  /** False for an event that is of another kind. */
  boolean accept(Event event, Retention retention) {
    if (event instanceof Event.Request request) {
      thread.lastCallers = null;
      if (retention.admits(History.REQUESTS, 1 + request.held().size() / 2, 0)) {
        add(request);
      }
    } else if (event instanceof Event.Turn turn) {
      if (retention.admits(History.REQUESTS, turn.known().size() / 4, 0)) {
        thread.turn = Turn.of(turn, image);
      }
    } else if (event instanceof Event.LockMade made) {
      if (retention.hasRoomForDetail(1)) {
        image
            .lockOrder()
            .makers
            .put(
                new LockOrder.Lock(Resource.NONE, image.place(made.address()), made.generation()),
                image.place(made.site()));
      }
    } else if (event instanceof Event.NativeCallers stack) {
      callersOf(thread.lastCallers, stack.words().size() / 16, retention)
          .ifPresent(callers -> callers.take(stack));
    } else if (event instanceof Event.ScriptCallers stack) {
      callersOf(thread.lastCallers, stack.calls().size() / 2, retention)
          .ifPresent(callers -> callers.scriptCalls = stack.calls());
    } else if (event instanceof Event.JavaCallers stack) {
      callersOf(lastRequestFor(stack.wanted()), stack.sites().size() / 16, retention)
          .ifPresent(callers -> callers.javaFrames = image.framesAt(stack.sites()));
    } else {
      return false;
    }
    return true;
  }

  private Optional<Callers> callersOf(
      @Nullable Supplier<Callers> room, int weight, Retention retention) {
    return room != null && retention.hasRoomForDetail(1 + weight)
        ? Optional.of(room.get())
        : Optional.empty();
  }

  private @Nullable Supplier<Callers> lastRequestFor(long address) {
    List<LockOrder.Request> all = image.lockOrder().requests;
    for (int i = all.size() - 1; i >= Math.max(0, all.size() - SEARCH_LIMIT); i--) {
      LockOrder.Request request = all.get(i);
      if (request.moment().thread() == thread
          && request.wanted().lock().place().address() == address) {
        return () -> image.lockOrder().addCallers(request);
      }
    }
    return null;
  }

  private void add(Event.Request request) {
    LockOrder.Request added =
        new LockOrder.Request(
            new ThreadHistory.Moment(thread, request.epoch()),
            thread.turn,
            use(request.wanted()),
            uses(request.held()),
            thread.innermostSpan(),
            time);
    image.lockOrder().requests.add(added);
    thread.lastCallers = () -> image.lockOrder().addCallers(added);
  }

  void add(Event.Joining join, ThreadHistory joined) {
    LockOrder.Join added =
        new LockOrder.Join(
            thread,
            joined,
            image.place(join.site()),
            uses(join.held()),
            uses(join.asked()),
            join.conditionMutexes(),
            thread.innermostSpan(),
            time);
    image.lockOrder().joins.add(added);
    thread.lastCallers = () -> image.lockOrder().addCallers(added);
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
