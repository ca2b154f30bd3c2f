package org.initwatch.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.initwatch.event.Activity;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.jspecify.annotations.Nullable;

/** What a stack says at the level of libraries. Frames are innermost first. */
public final class Stacks {
  /** A load's frames lie within this many bytes of where it began. */
  private static final int LOAD_FRAME_BYTES = 512;

  /** A run of frames in one library or class, by index, with the frame that it was entered by. */
  public record Segment(String module, int innermost, int outermost, Frame entry) {}

  private Stacks() {}

  /**
   * Innermost first. Support frames are left out, and end a segment unless they are the shim's or a
   * script's. Each frame of the user's own script is a segment.
   */
  public static List<Segment> segments(List<Frame> frames) {
    List<Segment> segments = new ArrayList<>();
    boolean broken = true;
    for (int i = 0; i < frames.size(); i++) {
      Frame frame = frames.get(i);
      Segment last = broken ? null : segments.get(segments.size() - 1);
      if (isSupport(frame)) {
        broken |= !Names.isShim(frame.module()) && !frame.isScript();
      } else if (Runtimes.roleOf(frame.callee()) == FunctionRole.PROGRAM_START
          || Runtimes.roleOf(frame.function()) == FunctionRole.PROGRAM_START) {
        break;
      } else if (last != null && last.module.equals(frame.module()) && !isUsersScript(frame)) {
        boolean isGlue = Runtimes.roleOf(frame.function()) == FunctionRole.GLUE;
        segments.set(
            segments.size() - 1,
            new Segment(last.module, last.innermost, i, isGlue ? last.entry : frame));
      } else {
        segments.add(new Segment(frame.module(), i, i, frame));
        broken = false;
      }
    }
    return segments;
  }

  public static boolean isSupport(Frame frame) {
    return switch (frame.language()) {
      case NATIVE -> Runtimes.isSupportLibrary(frame.module());
      case JAVA -> Runtimes.isSupportClass(frame.module());
      case PYTHON -> Runtimes.roleOfScript(frame).compareTo(SourceRole.SUPPORT) >= 0;
    };
  }

  public static boolean isUsersScript(Frame frame) {
    return frame.isScript() && Runtimes.roleOfScript(frame) == SourceRole.OWN;
  }

  /** The library or class whose code is waiting, or empty. */
  public static String waitingModule(List<Frame> frames) {
    return frames.stream()
        .filter(frame -> !isSupport(frame))
        .map(Frame::module)
        .findFirst()
        .orElse("");
  }

  /** The function by which the waiting library was entered; it does not vary between looks. */
  public static String waitingFunction(List<Frame> frames) {
    List<Segment> segments = segments(frames);
    return segments.isEmpty() ? "" : Names.plainFunction(entryName(frames, segments.get(0)));
  }

  /** The function by which a segment was entered. Its caller knows: tail calls leave no frame. */
  public static String entryName(List<Frame> frames, Segment segment) {
    for (Frame caller : frames.subList(segment.outermost + 1, frames.size())) {
      if (!Names.isShim(caller.module())) {
        boolean direct =
            caller.isNative()
                && !segment.entry.isScript()
                && !isSupport(caller)
                && !caller.callee().isEmpty()
                && (caller.equals(frames.get(segment.outermost + 1))
                    || Runtimes.roleOf(caller.callee()) == FunctionRole.FORWARDED_ENTRY);
        return direct ? caller.callee() : segment.entry.function();
      }
    }
    return segment.entry.function();
  }

  /** The outer segment of the waiting library, if other code called back into it; else null. */
  public static @Nullable Segment reentered(List<Frame> frames) {
    List<Segment> segments = segments(frames);
    for (int i = 1; i < segments.size(); i++) {
      Segment waiting = segments.get(0);
      // Coming straight back through pthread_once or qsort is no call from outside.
      if (segments.get(i).module.equals(waiting.module)
          && (!segments.get(i - 1).module.equals(waiting.module)
              || frames.subList(waiting.innermost, segments.get(i).innermost).stream()
                  .anyMatch(Stacks::isCallOut))) {
        return segments.get(i);
      }
    }
    return null;
  }

  /** Whether the loader has called out, to a constructor, a destructor or an allocator. */
  public static boolean isCalledByLoader(List<Frame> frames) {
    List<Segment> segments = segments(frames);
    return !segments.isEmpty()
        && frames.stream()
            .skip(segments.get(0).innermost)
            .anyMatch(frame -> Runtimes.isLoader(frame.module()));
  }

  /** Whether a library opened another, whose constructor called the first again. */
  public static boolean reentersThroughLoader(List<Frame> frames) {
    Segment outer = reentered(frames);
    return outer != null && isCalledByLoader(frames.subList(0, outer.innermost));
  }

  /** Whether the waiting function is further out on the stack too, with other code in between. */
  public static boolean reentersFunction(List<Frame> frames) {
    Segment outer = reentered(frames);
    if (outer == null) {
      return false;
    }
    Frame waiting = frames.get(segments(frames).get(0).innermost);
    return frames.stream()
        .skip(outer.innermost)
        .anyMatch(
            frame ->
                frame.module().equals(waiting.module())
                    && frame.functionOffset() == waiting.functionOffset());
  }

  /** Whether the waiting library has a function on the stack twice, through whatever code. */
  public static boolean repeatsFunction(List<Frame> frames) {
    String library = waitingModule(frames);
    List<Long> functions =
        frames.stream()
            .filter(frame -> frame.module().equals(library) && frame.functionOffset() != 0)
            .map(Frame::functionOffset)
            .toList();
    return Set.copyOf(functions).size() < functions.size();
  }

  /** Whether the thread waits in a call that it is inside of already, as of a once routine. */
  public static boolean repeatsCall(List<Frame> frames) {
    List<String> calls =
        frames.stream().filter(frame -> !isSupport(frame)).map(Frame::callee).toList();
    return !calls.isEmpty() && !calls.get(0).isEmpty() && calls.lastIndexOf(calls.get(0)) > 0;
  }

  public static boolean isInSignalHandler(List<Frame> frames) {
    return frames.stream().anyMatch(Frame::isSignalFrame);
  }

  private static boolean isCallOut(Frame frame) {
    return Runtimes.isLoader(frame.module()) || frame.isSignalFrame();
  }

  public static boolean isExit(Frame frame) {
    return Runtimes.roleOf(frame.function()) == FunctionRole.EXIT
        && Runtimes.isSupportLibrary(frame.module());
  }

  /** A thread's open activities, less those that its stack shows it has left by a throw or jump. */
  public static List<Span> liveSpans(ProcessImage image, ThreadSample thread) {
    long stack = thread.frames().isEmpty() ? 0 : thread.frames().get(0).stack();
    return image.openSpans(thread).stream()
        .filter(
            span ->
                span.stack() == 0 || (span.stack() >= stack && !hasReturned(span, thread.frames())))
        .toList();
  }

  // A load that returns straight to its caller stays open in the log until the thread's next hook.
  private static boolean hasReturned(Span span, List<Frame> frames) {
    return span.activity().isLoad()
        && !frames.isEmpty()
        && frames.get(frames.size() - 1).stack() > span.stack()
        && frames.stream()
            .noneMatch(
                frame ->
                    frame.stack() <= span.stack()
                        && span.stack() - frame.stack() < LOAD_FRAME_BYTES
                        && Runtimes.isSupportLibrary(frame.module()));
  }

  /** Whether a thread is loading, initialising or exiting, where nothing waits long by design. */
  public static boolean isStartingOrExiting(@Nullable ProcessImage image, ThreadSample thread) {
    return isCalledByLoader(thread.frames())
        || thread.frames().stream().anyMatch(Stacks::isExit)
        || thread.waiting().resource().isInitialisation()
        || thread.holds().stream()
            .anyMatch(hold -> hold.resource().isInitialisation() || hold.resource().isLoaderLock())
        || (image != null
            && liveSpans(image, thread).stream()
                .anyMatch(span -> span.activity() != Activity.TEST));
  }
}
