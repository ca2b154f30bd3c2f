package org.initwatch.report.html;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.initwatch.event.Event;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.finding.Finding;
import org.jspecify.annotations.Nullable;

/** What the page shows while one process is chosen: its bars and its stacks. */
final class Sheet {
  /**
   * A thread's stack.
   *
   * @param part what it has to do with a finding; empty if nothing
   * @param bar its place on the timeline, or -1
   * @param standIns lines that take the place of frames, where none was recorded
   */
  record Stack(Finding.Actor actor, String part, int bar, List<String> standIns) {}

  /** The part of a thread that a stall lists, but that is not in its chain. */
  static final String BESIDE_A_STALL = "beside the stall";

  private final Track track;
  private final int index;
  private final List<Stack> stacks = new ArrayList<>();
  private @Nullable Bars bars;

  Sheet(Track track, int index) {
    this.track = track;
    this.index = index;
  }

  Track track() {
    return track;
  }

  int index() {
    return index;
  }

  // Made late, since a page leaves out most processes of a very large run.
  Bars bars() {
    bars = bars == null ? new Bars(track) : bars;
    return bars;
  }

  List<Stack> stacks() {
    return Collections.unmodifiableList(stacks);
  }

  /** Whether a finding's thread is in it. */
  boolean isLinked() {
    return stacks.stream().anyMatch(stack -> !stack.part().isEmpty());
  }

  /** Returns its index. */
  int add(Stack stack) {
    stacks.add(stack);
    return stacks.size() - 1;
  }

  /** Adds the threads that the probe saw and no finding has, such as a waiting rank's. */
  void addOtherThreads() {
    Event.Snapshot look = Track.lastLookAt(track.process());
    Set<Integer> told =
        stacks.stream().map(stack -> stack.actor().tid()).collect(Collectors.toSet());
    for (ThreadSample thread : look == null ? List.<ThreadSample>of() : look.threads()) {
      if (!told.contains(thread.tid())) {
        Finding.Actor actor = Finding.Actor.of(thread);
        boolean isDrawn = thread.waiting().state() != Wait.State.HOUSEKEEPING;
        add(new Stack(actor, "", isDrawn ? bars().stateOf(actor) : -1, List.of()));
      }
    }
  }
}
