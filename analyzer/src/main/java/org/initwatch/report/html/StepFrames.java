package org.initwatch.report.html;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.initwatch.event.Frame;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** Finds the frame of each step of one thread. Steps go inwards, and so does the search. */
final class StepFrames {
  private final List<Frame> frames;
  private final ProcessImage process;
  private int outermost;

  /** The frames are innermost first. */
  StepFrames(List<Frame> frames, ProcessImage process) {
    this.frames = frames;
    this.process = process;
    outermost = frames.size() - 1;
  }

  /** The frame's index, or -1 if the step's code is not on the stack. */
  int next(Step step, @Nullable Span span) {
    boolean waits = step.role() == Step.Role.WAITS;
    Optional<Integer> found =
        span != null && span.activity().isLoad()
            ? callerOf(span)
            : candidates()
                .filter(index -> isIn(frames.get(index), codeOf(step)))
                .boxed()
                .max(
                    Comparator.comparingInt((Integer index) -> likeness(step, frames.get(index)))
                        .thenComparingInt(index -> waits ? -index : index));
    if (found.isEmpty() && waits) {
      found =
          candidates().filter(index -> !Stacks.isSupport(frames.get(index))).boxed().findFirst();
    }
    found.ifPresent(index -> outermost = index);
    return found.orElse(-1);
  }

  private IntStream candidates() {
    return IntStream.rangeClosed(0, outermost);
  }

  private Optional<Integer> callerOf(Span load) {
    return candidates()
        .filter(index -> load.stack() != 0 && frames.get(index).stack() >= load.stack())
        .filter(index -> !Names.isShim(frames.get(index).module()))
        .boxed()
        .findFirst();
  }

  /** The library or class whose code a step is in, or empty. */
  private static String codeOf(Step step) {
    Subject subject = step.subject();
    if (subject instanceof Subject.InProgress running) {
      String library = running.operation().library();
      return library.isEmpty() ? running.operation().name() : library;
    } else if (subject instanceof Subject.Destructor destructor) {
      return destructor.library();
    }
    return subject instanceof Subject.Code code ? code.name() : "";
  }

  private boolean isIn(Frame frame, String code) {
    return !code.isEmpty()
        && code.equals(frame.isNative() ? process.nameOf(frame.module()) : frame.module());
  }

  private static int likeness(Step step, Frame frame) {
    boolean isOnLine =
        step.line() > 0 && step.line() == frame.line() && step.file().equals(frame.file());
    boolean isInFunction =
        !step.function().isEmpty() && step.function().equals(Names.plainFunction(frame.function()));
    return (isOnLine ? 2 : 0) + (isInFunction ? 1 : 0);
  }
}
