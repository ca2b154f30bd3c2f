package org.initwatch.analysis.stalls;

import java.util.List;
import java.util.Optional;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;
import org.initwatch.model.ProcessImage;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/**
 * A call in which one rank of a job waits for others.
 *
 * @param file with the line, where the program made it; empty if not known
 * @param frame the index of its outermost frame
 */
public record Collective(String name, String file, int line, int frame) {
  /** The outermost such call that a thread of the process was last seen in. */
  public static Optional<Collective> awaitedBy(ProcessImage process) {
    Event.Snapshot snapshot = process.snapshot();
    return (snapshot == null ? List.<ThreadSample>of() : snapshot.threads())
        .stream().flatMap(thread -> awaitedBy(process, thread).stream()).findFirst();
  }

  public static Optional<Collective> awaitedBy(ProcessImage process, ThreadSample thread) {
    List<Frame> frames = thread.shownFrames();
    for (int i = frames.size() - 1; i >= 0; i--) {
      Frame frame = frames.get(i);
      Optional<String> call = Runtimes.collectiveName(frame);
      if (call.isPresent()) {
        // Such a call may load plug-ins, and a rank that is stuck in one is waiting for no other.
        return Stacks.liveSpans(process, thread).stream()
                .anyMatch(span -> span.stack() != 0 && span.stack() < frame.stack())
            ? Optional.empty()
            : Optional.of(at(call.get(), frames, i));
      }
    }
    return Optional.empty();
  }

  private static Collective at(String name, List<Frame> frames, int index) {
    List<Frame> callers = frames.subList(index, frames.size());
    Optional<Frame> place =
        callers.stream()
            .filter(Stacks::isUsersScript)
            .findFirst()
            .or(
                () ->
                    callers.stream()
                        .filter(frame -> !frame.file().isEmpty() && !frame.isScript())
                        .findFirst());
    return new Collective(
        name, place.map(Frame::file).orElse(""), place.map(Frame::line).orElse(0), index);
  }
}
