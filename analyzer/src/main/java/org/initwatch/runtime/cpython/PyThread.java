package org.initwatch.runtime.cpython;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A thread that Python knows.
 *
 * @param tid its own id; negative for one that a fork left behind
 * @param handle its {@code pthread_t}, which is what Python calls its ident
 * @param states one for each interpreter that it is in
 * @param frames innermost first; null if they changed while they were read
 */
record PyThread(int tid, long handle, List<Long> states, @Nullable List<PyFrame> frames) {
  List<PyFrame> knownFrames() {
    return frames == null ? List.of() : frames;
  }

  @Nullable PyFrame top() {
    return knownFrames().isEmpty() ? null : knownFrames().get(0);
  }

  boolean isLost() {
    return tid < 0;
  }

  // Comparing frames would be slow, and a look has one object for each thread.
  @Override
  public boolean equals(Object other) {
    return other instanceof PyThread thread && tid == thread.tid;
  }

  @Override
  public int hashCode() {
    return tid;
  }
}
