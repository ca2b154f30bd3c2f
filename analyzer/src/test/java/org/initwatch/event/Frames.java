package org.initwatch.event;

import java.util.List;
import java.util.stream.Stream;

/** Stacks for tests. */
public final class Frames {
  private Frames() {}

  /** Innermost first, as {@code module:function:callee}. */
  public static List<Frame> of(String... frames) {
    return Stream.of(frames)
        .map(frame -> frame.split(":", -1))
        .map(parts -> new Frame(Language.NATIVE, 0, parts[0], 0, 0, parts[1], parts[2], "", 0))
        .toList();
  }
}
