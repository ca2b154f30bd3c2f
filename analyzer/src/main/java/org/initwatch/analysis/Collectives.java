package org.initwatch.analysis;

import java.util.List;
import java.util.Optional;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/** Finds the call in which one rank of a job waits for others. */
final class Collectives {
  private Collectives() {}

  /** The outermost such call that a thread of the process was last seen in. */
  static Optional<String> awaitedBy(ProcessImage process) {
    Event.Snapshot snapshot = process.snapshot();
    return (snapshot == null ? List.<ThreadSample>of() : snapshot.threads())
        .stream().flatMap(thread -> awaitedBy(process, thread).stream()).findFirst();
  }

  private static Optional<String> awaitedBy(ProcessImage process, ThreadSample thread) {
    for (int i = thread.frames().size() - 1; i >= 0; i--) {
      Frame frame = thread.frames().get(i);
      Optional<String> call =
          Runtimes.collectiveName(Names.plainFunction(frame.function()))
              .or(() -> Runtimes.collectiveName(frame.callee()));
      if (call.isPresent()) {
        // Such a call may load plug-ins, and a rank that is stuck in one is waiting for no other.
        return Stacks.liveSpans(process, thread).stream()
                .anyMatch(span -> span.stack() != 0 && span.stack() < frame.stack())
            ? Optional.empty()
            : call;
      }
    }
    return Optional.empty();
  }
}
