package org.initwatch.runtime.hotspot;

import java.util.List;

/**
 * The Java frames of a thread, innermost first.
 *
 * @param nativeCallers the native code that called into Java, at each place where some did
 */
record JavaStack(List<JavaFrame> frames, List<Registers> nativeCallers) {

  /** Enough to unwind from. */
  record Registers(long pc, long sp, long fp) {}

  /** Whether one of the innermost {@code depth} frames runs this method. */
  boolean isIn(int depth, String className, String method) {
    return frames.stream().limit(depth).anyMatch(frame -> frame.method().is(className, method));
  }
}
