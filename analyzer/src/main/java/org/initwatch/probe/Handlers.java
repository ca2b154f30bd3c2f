package org.initwatch.probe;

import java.util.List;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;

/**
 * The signals that would run a handler now, as masks.
 *
 * @param caught all but those of handlers that are only a runtime's machinery
 * @param program those of them whose handlers may run the program's own code
 */
record Handlers(long caught, long program) {
  /** For cancellation, and for changing every thread's user id. */
  private static final long OF_GLIBC = Signals.of(32, 33);

  /** {@code deliverable} are the caught signals that some thread does not block. */
  static Handlers sort(
      ProbedProcess process,
      long deliverable,
      List<ThreadSample> threads,
      List<RuntimeProbe> runtimes) {
    long machinery = OF_GLIBC;
    if (process.shimTables().hasShim()) {
      machinery |= Signals.those(Signals.FAULTS, signal -> process.handlerModule(signal).isEmpty());
    }
    long shutdown = 0;
    for (RuntimeProbe runtime : runtimes) {
      RuntimeProbe.OwnSignals own = runtime.ownSignals(process, threads);
      machinery |= own.machinery();
      shutdown |= own.shutdown();
    }
    return new Handlers(deliverable & ~machinery, deliverable & ~machinery & ~shutdown);
  }
}
