package org.initwatch.process;

/**
 * What the kernel says of a thread. Signals are masks.
 *
 * @param ownId the id that the thread has in its own pid namespace
 * @param switches how often it has left a CPU; unchanged means that it has not run
 */
public record ThreadStatus(
    String name,
    char state,
    int processId,
    int ownId,
    long switches,
    long caughtSignals,
    long blockedSignals,
    long ignoredSignals,
    long pendingSignals) {

  public ThreadStatus withOwnId(int id) {
    return new ThreadStatus(
        name,
        state,
        processId,
        id,
        switches,
        caughtSignals,
        blockedSignals,
        ignoredSignals,
        pendingSignals);
  }

  public boolean hasEnded() {
    return state == 'X' || state == 'Z';
  }

  public boolean isStopped() {
    return state == 'T' || isTraced();
  }

  /** Whether a debugger or a sampling profiler has stopped it. */
  public boolean isTraced() {
    return state == 't';
  }

  /** Whether it sleeps so that a signal would wake it. */
  public boolean isAsleep() {
    return state == 'S';
  }
}
