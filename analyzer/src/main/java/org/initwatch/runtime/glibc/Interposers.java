package org.initwatch.runtime.glibc;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.initwatch.event.Frame;
import org.initwatch.runtime.Runtimes;

/** A profiler that wraps a lock function only waits for its caller, and is not to blame. */
public final class Interposers {
  /** These call no code of the program's, so whatever runs inside one has wrapped it. */
  private static final Pattern WAIT =
      Pattern.compile(
          "pthread_(mutex_lock|rwlock_(rd|wr)lock|cond_wait|barrier_wait|join)|sem_wait|mtx_lock|cnd_wait|thrd_join");

  private Interposers() {}

  /** The stack of a waiting thread, less the frames of such wrappers. */
  public static List<Frame> removeFrom(List<Frame> frames) {
    for (int i = 0; i < frames.size() && !frames.get(i).isSignalFrame(); i++) {
      if (WAIT.matcher(frames.get(i).callee()).matches()) {
        // A wrapper that loads or looks something up waits for itself.
        List<Frame> inside = frames.subList(0, i);
        return inside.stream()
                .anyMatch(
                    frame ->
                        frame.function().startsWith("dl")
                            && Runtimes.isSupportLibrary(frame.module()))
            ? frames
            : Stream.concat(
                    inside.stream().filter(frame -> Runtimes.isSupportLibrary(frame.module())),
                    frames.stream().skip(i))
                .toList();
      }
    }
    return frames;
  }
}
