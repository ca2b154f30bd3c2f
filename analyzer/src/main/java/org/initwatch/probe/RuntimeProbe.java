package org.initwatch.probe;

import java.util.List;
import org.initwatch.event.ThreadSample;

/** Knowledge of one runtime, which turns what glibc shows of its waits into what they mean. */
public interface RuntimeProbe {

  /**
   * The same threads, better described. It is called for every process, so it must be quick where
   * the runtime is absent.
   *
   * <p>A thread in a timed futex wait arrives as {@code EXTERNAL}, with the futex's address and
   * frames if it was at the same place in the last probe too.
   */
  List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads);

  /** Signals, as a mask, whose handlers are the runtime's and release no native wait. */
  default long ownSignals(ProbedProcess process) {
    return 0;
  }
}
