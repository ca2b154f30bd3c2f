package org.initwatch.model;

import java.util.ArrayList;
import java.util.List;
import org.initwatch.event.Event;

/**
 * A stretch of a thread's life between two of its wake-ups of others.
 *
 * @param after the last turn of each other thread that it is known to come after
 */
public record Turn(long number, List<Ended> after) {
  static final Turn FIRST = new Turn(0, List.of());
  private static final int COUNTER_BITS = 21;
  private static final long COUNTER_MASK = (1L << COUNTER_BITS) - 1;

  /** A turn that is over, and the epoch in which it ended. */
  public record Ended(ThreadHistory.Moment moment, long number) {}

  static Turn of(Event.Turn event, ProcessImage image) {
    List<Ended> after = new ArrayList<>(event.known().size());
    for (long entry : event.known()) {
      ThreadHistory other = image.thread((int) (entry >>> (2 * COUNTER_BITS)));
      if (other != null) {
        after.add(
            new Ended(
                new ThreadHistory.Moment(other, entry >>> COUNTER_BITS & COUNTER_MASK),
                entry & COUNTER_MASK));
      }
    }
    return new Turn(event.number(), after);
  }
}
