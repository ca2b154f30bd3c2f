package org.initwatch.rules;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Stacks;

/** Knows the calls of MPI, NCCL and torch.distributed in which one rank waits for others. */
final class Collectives {
  // Not whole libraries: their helper threads are there in the rank at fault too.
  private static final Pattern WAITS =
      Pattern.compile(
          "P?MPI_[A-Z]\\w+|ncclCommInitRank\\w*|ncclGroupEnd"
              + "|c10d::[\\w:]+::(wait|doWait|waitForWorkers|barrier|monitoredBarrier)");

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
      for (String name : List.of(Findings.plainFunction(frame.function()), frame.callee())) {
        if (WAITS.matcher(name).matches()) {
          // MPI_Init loads plug-ins, and a rank that is stuck in one is waiting for no other.
          return Stacks.liveSpans(process, thread).stream()
                  .anyMatch(span -> span.stack() != 0 && span.stack() < frame.stack())
              ? Optional.empty()
              : Optional.of(name.replace("PMPI_", "MPI_"));
        }
      }
    }
    return Optional.empty();
  }
}
