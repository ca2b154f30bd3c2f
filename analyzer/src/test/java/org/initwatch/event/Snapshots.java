package org.initwatch.event;

import java.util.List;

/** Snapshots for tests. */
public final class Snapshots {
  private Snapshots() {}

  /** Of a plain program called app, with all its threads seen. */
  public static Event.Snapshot of(ThreadSample thread) {
    return new Event.Snapshot(
        "app", 0, false, false, false, true, List.of(thread), 0, false, false, Background.NONE);
  }
}
