package org.initwatch.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.jspecify.annotations.Nullable;

/** What only a run under {@code prove} records of a process. */
public final class Forcing {
  private static final int LIMIT = 2_000;

  /** A cycle of initialisers that one thread walked, with its stack as it closed. */
  public record Walk(
      ThreadHistory thread,
      Event.ClassCycle cycle,
      List<Frame> stack,
      @Nullable Span span,
      long time) {}

  private final List<Walk> walks = new ArrayList<>(0);
  private final Set<Integer> parties = new HashSet<>(0);
  private final Set<Integer> threads = new HashSet<>(0);
  private boolean hasMet;
  private boolean calledFirst;

  void accept(Entry entry, ThreadHistory thread, ProcessImage image) {
    if (entry.event() instanceof Event.ClassCycle cycle && walks.size() < LIMIT) {
      walks.add(
          new Walk(
              thread, cycle, image.framesAt(cycle.sites()), thread.innermostSpan(), entry.time()));
    } else if (entry.event() instanceof Event.InPosition position) {
      add(entry.tid(), position);
    }
    calledFirst |= entry.event() instanceof Event.CalledFirst;
  }

  private void add(int tid, Event.InPosition position) {
    if (threads.size() + parties.size() < LIMIT) {
      parties.add(position.party());
      threads.add(tid);
    }
    hasMet |= position.hasMet();
  }

  public List<Walk> walks() {
    return Collections.unmodifiableList(walks);
  }

  /** How many of the plan's parties had a thread in position. */
  public int partiesInPosition() {
    return parties.size();
  }

  public boolean wasInPosition(int tid) {
    return threads.contains(tid);
  }

  /** Whether all of them had one at the same time. */
  public boolean hasMet() {
    return hasMet;
  }

  public boolean calledFirst() {
    return calledFirst;
  }
}
