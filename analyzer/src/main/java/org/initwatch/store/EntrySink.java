package org.initwatch.store;

import java.util.function.Consumer;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Loss;
import org.initwatch.event.Printable;

/** Passes decoded events on, and one gap in place of all that could not be decoded. */
public final class EntrySink {
  private final Consumer<Entry> next;
  private boolean sawMalformed;
  private long lastTime;

  public EntrySink(Consumer<Entry> next) {
    this.next = next;
  }

  public void accept(Entry entry) {
    lastTime = entry.time();
    next.accept(entry);
  }

  public void skip(MalformedEventException cause) {
    if (!sawMalformed) {
      sawMalformed = true;
      String text = "some records make no sense, and were skipped (" + cause.getMessage() + ")";
      next.accept(new Entry(lastTime, 0, 0, new Event.Gap(Loss.RECORDS, Printable.of(text))));
    }
  }
}
