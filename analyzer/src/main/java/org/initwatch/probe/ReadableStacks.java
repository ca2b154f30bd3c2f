package org.initwatch.probe;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.runtime.ProbedProcess;

/** Gives sampled threads demangled names and source lines. */
final class ReadableStacks {
  private final ProbedProcess process;
  private final Symbolizer symbolizer;
  private final Map<String, Optional<LoadedObject>> objects = new HashMap<>();
  private final Map<Frame, Frame> known = new HashMap<>();

  private ReadableStacks(ProbedProcess process, Symbolizer symbolizer) {
    this.process = process;
    this.symbolizer = symbolizer;
  }

  static List<ThreadSample> of(ProbedProcess process, List<ThreadSample> threads) {
    try (Symbolizer symbolizer = new Symbolizer()) {
      return threads.stream().map(new ReadableStacks(process, symbolizer)::thread).toList();
    }
  }

  private ThreadSample thread(ThreadSample thread) {
    Wait wait = thread.waiting();
    return thread
        .with(wait.withLabel(Symbolizer.demangle(wait.label())), stack(thread.frames()))
        .withSource(stack(thread.sourceFrames()));
  }

  private List<Frame> stack(List<Frame> frames) {
    return frames.stream()
        .map(
            frame ->
                frame.isScript()
                    ? frame
                    : known.computeIfAbsent(frame.at(0), this::frame).at(frame.stack()))
        .toList();
  }

  private Frame frame(Frame frame) {
    Optional<LoadedObject> object =
        objects.computeIfAbsent(
            frame.module(), unused -> Optional.ofNullable(process.objectOf(frame)));
    return symbolizer.enrich(frame, object.orElse(null));
  }
}
