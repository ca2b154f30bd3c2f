package org.initwatch.analysis.waits;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.initwatch.event.Event;
import org.initwatch.event.Signals;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;

/** One process at the moment of a snapshot. */
public final class ProcessState {
  private final ProcessImage image;
  private final Event.Snapshot snapshot;
  private final long wakingSignals;
  final Map<Integer, Node> threads = new LinkedHashMap<>();

  public ProcessState(ProcessImage image, Event.Snapshot snapshot) {
    this.image = image;
    this.snapshot = snapshot;
    snapshot.threads().forEach(thread -> threads.put(thread.tid(), new Node(this, thread)));
    boolean usesCpu =
        snapshot.threads().stream()
            .map(thread -> thread.waiting().state())
            .anyMatch(state -> state == Wait.State.SPINNING || state == Wait.State.POLLING);
    wakingSignals =
        snapshot.caughtSignals()
            & ~Signals.NO_WAKE_UP
            & ~(snapshot.hasChildren() ? 0 : Signals.CHILD)
            & ~(usesCpu ? 0 : Signals.CPU_TIMERS);
  }

  public ProcessImage image() {
    return image;
  }

  public Event.Snapshot snapshot() {
    return snapshot;
  }

  public Collection<Node> threads() {
    return Collections.unmodifiableCollection(threads.values());
  }

  /** The signals that can arrive, and whose handlers might release something. */
  long wakingSignals() {
    return wakingSignals;
  }

  boolean isOfCore() {
    return image.core() != null;
  }

  /** Whether it is a fork that has only the thread which forked it. */
  boolean isLoneFork() {
    return snapshot.forked() && threads.size() == 1;
  }

  boolean isProgram(String module) {
    return Names.fileName(module).equals(snapshot.name());
  }
}
