package org.initwatch.runtime.hotspot;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Registers;
import org.initwatch.process.Unwinder;

/** Puts a thread's Java and native frames in one list, innermost first. */
final class MixedStack {
  private MixedStack() {}

  /** {@code innermost} is what the native unwinder found from the top of the stack. */
  static List<Frame> of(
      JavaStack java, List<Frame> innermost, Metadata metadata, AddressSpace space) {
    if (java.frames().isEmpty()) {
      return innermost;
    }
    List<Frame> frames = new ArrayList<>();
    addUpToJava(innermost, frames);
    for (JavaStack.Registers caller : java.nativeCallers()) {
      Registers registers =
          space
              .architecture()
              .newRegisters()
              .at(caller.sp(), caller.pc())
              .withFramePointer(caller.fp());
      addUpToJava(new Unwinder(space).unwind(registers), frames);
    }
    String callee = "";
    for (JavaFrame frame : java.frames()) {
      Metadata.Method method = frame.method();
      if (isShown(method.className())) {
        int line = metadata.line(method, frame.bytecode());
        frames.add(
            new Frame(
                Language.JAVA,
                frame.stack(),
                method.className(),
                frame.bytecode(),
                0,
                method.name(),
                callee,
                line == 0 ? "" : method.file(),
                line));
        callee =
            method.className().substring(method.className().lastIndexOf('.') + 1)
                + "."
                + method.name();
      }
    }
    frames.sort(Comparator.comparingLong(Frame::stack));
    // Across native code, the next Java frame inwards is not the one that was called.
    for (int i = 1; i < frames.size(); i++) {
      Frame frame = frames.get(i);
      if (!frame.isNative() && frames.get(i - 1).isNative()) {
        frames.set(
            i,
            new Frame(
                Language.JAVA,
                frame.stack(),
                frame.module(),
                frame.offset(),
                0,
                frame.function(),
                "",
                frame.file(),
                frame.line()));
      }
    }
    return frames;
  }

  // Of each run of the JVM's own frames, only the way in says anything, such as jni_FindClass.
  private static void addUpToJava(List<Frame> unwound, List<Frame> frames) {
    for (int i = 0; i < unwound.size() && !unwound.get(i).module().isEmpty(); i++) {
      if (!Safepoints.isVm(unwound.get(i))
          || i + 1 == unwound.size()
          || !Safepoints.isVm(unwound.get(i + 1))) {
        frames.add(unwound.get(i));
      }
    }
  }

  // As in Java's own stack traces. The names of these classes change from run to run.
  private static boolean isShown(String className) {
    return !className.contains("+0x")
        && !className.contains("$$Lambda")
        && !(className.startsWith("java.lang.invoke.") && className.endsWith("$Holder"));
  }
}
