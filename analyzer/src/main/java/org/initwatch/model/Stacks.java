package org.initwatch.model;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Activity;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;
import org.jspecify.annotations.Nullable;

/** What a stack says at the level of libraries. Frames are innermost first. */
public final class Stacks {
  /** The function name of the frame that the kernel puts below a signal handler. */
  public static final String SIGNAL_FRAME = "<signal handler called>";

  private static final Pattern TEMPLATE_GLUE =
      Pattern.compile("(void |auto )?std::|__gthread_|_Z(Z?NK?)?St|_ZL\\d+__gthread_");

  /** A run of frames in one library or Java class, by index, with its outermost frame. */
  public record Stay(String module, int innermost, int outermost, Frame entry) {}

  private Stacks() {}

  /** The stays, innermost first. Plumbing is left out, and ends a stay unless it is the shim's. */
  public static List<Stay> stays(List<Frame> frames) {
    List<Stay> stays = new ArrayList<>();
    boolean broken = true;
    for (int i = 0; i < frames.size(); i++) {
      Frame frame = frames.get(i);
      Stay last = broken ? null : stays.get(stays.size() - 1);
      if (isPlumbing(frame)) {
        broken |= !Names.isShim(frame.module());
      } else if (frame.callee().equals("__libc_start_main") || frame.function().equals("_start")) {
        break;
      } else if (last != null && last.module.equals(frame.module())) {
        stays.set(
            stays.size() - 1,
            new Stay(last.module, last.innermost, i, isTemplateGlue(frame) ? last.entry : frame));
      } else {
        stays.add(new Stay(frame.module(), i, i, frame));
        broken = false;
      }
    }
    return stays;
  }

  private static boolean isPlumbing(Frame frame) {
    return frame.java() ? Names.isJdkClass(frame.module()) : Names.isPlumbing(frame.module());
  }

  /** Whether it is the C++ library's code, compiled into its user. */
  public static boolean isTemplateGlue(Frame frame) {
    return isTemplateGlue(frame.function());
  }

  public static boolean isTemplateGlue(String function) {
    return TEMPLATE_GLUE.matcher(function).lookingAt();
  }

  /** The library or class whose code is waiting, or empty. */
  public static String waitingModule(List<Frame> frames) {
    return frames.stream()
        .filter(frame -> !isPlumbing(frame))
        .map(Frame::module)
        .findFirst()
        .orElse("");
  }

  /** The function by which a stay was entered. The caller knows best: tail calls leave no frame. */
  public static String entryName(List<Frame> frames, Stay stay) {
    for (Frame caller : frames.subList(stay.outermost + 1, frames.size())) {
      if (!Names.isShim(caller.module())) {
        boolean direct =
            !caller.java()
                && !Names.isPlumbing(caller.module())
                && !caller.callee().isEmpty()
                && (caller.equals(frames.get(stay.outermost + 1))
                    || caller.callee().equals("ompt_start_tool"));
        return direct ? caller.callee() : stay.entry.function();
      }
    }
    return stay.entry.function();
  }

  /** The outer stay of the waiting library, if other code called back into it; otherwise null. */
  public static @Nullable Stay reentered(List<Frame> frames) {
    List<Stay> stays = stays(frames);
    for (int i = 1; i < stays.size(); i++) {
      // Coming straight back through pthread_once or qsort is no call from outside.
      if (stays.get(i).module.equals(stays.get(0).module)
          && (!stays.get(i - 1).module.equals(stays.get(0).module)
              || frames.subList(stays.get(0).innermost, stays.get(i).innermost).stream()
                  .anyMatch(Stacks::isCallOut))) {
        return stays.get(i);
      }
    }
    return null;
  }

  /** Whether the loader has called out, to a constructor, a destructor or an allocator. */
  public static boolean isCalledByLoader(List<Frame> frames) {
    List<Stay> stays = stays(frames);
    return !stays.isEmpty()
        && frames.stream()
            .skip(stays.get(0).innermost)
            .anyMatch(frame -> Names.isLoader(frame.module()));
  }

  /** Whether the waiting function is further out on the stack too, with other code in between. */
  public static boolean reentersFunction(List<Frame> frames) {
    Stay outer = reentered(frames);
    Frame waiting = outer == null ? null : frames.get(stays(frames).get(0).innermost);
    return outer != null
        && waiting != null
        && frames.stream()
            .skip(outer.innermost)
            .anyMatch(
                frame ->
                    frame.module().equals(waiting.module())
                        && frame.functionOffset() == waiting.functionOffset());
  }

  public static boolean isInSignalHandler(List<Frame> frames) {
    return frames.stream().anyMatch(frame -> frame.function().equals(SIGNAL_FRAME));
  }

  private static boolean isCallOut(Frame frame) {
    return Names.isLoader(frame.module()) || frame.function().equals(SIGNAL_FRAME);
  }

  public static boolean isExit(Frame frame) {
    return frame.function().equals("exit") && Names.isPlumbing(frame.module());
  }

  /** A thread's open activities, less those that its stack shows it has left by a throw or jump. */
  public static List<Span> liveSpans(ProcessImage image, ThreadSample thread) {
    long stack = thread.frames().isEmpty() ? 0 : thread.frames().get(0).stack();
    return image.openSpans(thread.tid()).stream()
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
                        && span.stack() - frame.stack() < 512
                        && Names.isPlumbing(frame.module()));
  }

  /**
   * Whether a thread is loading, initialising or exiting: where nothing waits for long by design.
   */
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
