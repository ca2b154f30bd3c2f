package org.initwatch.runtime;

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
   *
   * <p>If it lets an {@link UnreadableMemoryException} out, the whole look is thrown away.
   */
  List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads);

  /** The signals whose handlers are the runtime's own. The threads are as refined by all. */
  default OwnSignals ownSignals(ProbedProcess process, List<ThreadSample> threads) {
    return OwnSignals.NONE;
  }

  /** Whether the runtime's memory shows that the program has a handler of its own for a signal. */
  default boolean hasOwnHandler(ProbedProcess process, int signal) {
    return false;
  }

  /**
   * Masks of signals whose handlers run none of the program's code.
   *
   * @param shutdown those that end the process in good order, which an idle program may wait for
   */
  record OwnSignals(long machinery, long shutdown) {
    public static final OwnSignals NONE = new OwnSignals(0, 0);
  }
}
