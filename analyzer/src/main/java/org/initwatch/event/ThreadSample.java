package org.initwatch.event;

import java.util.List;
import java.util.stream.Stream;

/**
 * One thread in a snapshot. Frames are innermost first.
 *
 * @param frames those of machine code, by which the rules decide
 * @param sourceFrames the same with a script's frames in place of its interpreter's, as reports
 *     show them; empty for a thread that runs no script
 */
public record ThreadSample(
    int tid,
    String name,
    Wait waiting,
    List<Hold> holds,
    List<Frame> frames,
    List<Frame> sourceFrames) {
  public ThreadSample(int tid, String name, Wait waiting, List<Hold> holds, List<Frame> frames) {
    this(tid, name, waiting, holds, frames, List.of());
  }

  /** The stack as the program's author knows it. */
  public List<Frame> shownFrames() {
    return sourceFrames.isEmpty() ? frames : sourceFrames;
  }

  public ThreadSample with(Wait wait) {
    return with(wait, frames);
  }

  public ThreadSample with(Wait wait, List<Frame> stack) {
    return new ThreadSample(tid, name, wait, holds, stack, sourceFrames);
  }

  public ThreadSample withName(String other) {
    return new ThreadSample(tid, other, waiting, holds, frames, sourceFrames);
  }

  public ThreadSample withSource(List<Frame> stack) {
    return new ThreadSample(tid, name, waiting, holds, frames, stack);
  }

  public ThreadSample withoutSource() {
    return withSource(List.of());
  }

  /** With one more hold, unless it has one at that address. */
  public ThreadSample holding(Hold hold) {
    return holds.stream().anyMatch(each -> each.address() == hold.address())
        ? this
        : new ThreadSample(
            tid,
            name,
            waiting,
            Stream.concat(holds.stream(), Stream.of(hold)).toList(),
            frames,
            sourceFrames);
  }
}
