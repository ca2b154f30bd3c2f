package org.initwatch.event;

import java.util.List;

/** One thread in a snapshot. Frames are innermost first. */
public record ThreadSample(
    int tid, String name, Wait waiting, List<Hold> holds, List<Frame> frames) {

  public ThreadSample with(Wait wait) {
    return with(wait, frames);
  }

  public ThreadSample with(Wait wait, List<Frame> stack) {
    return new ThreadSample(tid, name, wait, holds, stack);
  }
}
