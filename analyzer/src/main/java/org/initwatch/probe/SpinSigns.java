package org.initwatch.probe;

import java.util.List;
import java.util.stream.LongStream;
import org.initwatch.binary.FrameRules;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frame;
import org.initwatch.process.Architecture;
import org.initwatch.process.SystemCall;
import org.initwatch.runtime.ProbedProcess;

/**
 * Tells from one sample whether a thread seems to spin: its code pauses or yields close by, or
 * swaps a word in a loop of a few instructions.
 */
final class SpinSigns {
  private static final int NEAR_BYTES = 256;
  private static final int LOOP_BYTES = 32;

  /** A loop may call a small function that tests its flag, or that yields. */
  private static final int FRAMES = 2;

  private SpinSigns() {}

  static boolean areIn(ProbedProcess process, Sighting thread, List<Frame> stack) {
    SystemCall call = thread.call();
    return call != null
        ? call.kind() == SystemCall.Kind.YIELD
        : stack.stream().limit(FRAMES).anyMatch(frame -> waitsNear(process, frame));
  }

  private static boolean waitsNear(ProbedProcess process, Frame frame) {
    LoadedObject object = frame.functionOffset() == 0 ? null : process.objectOf(frame);
    return object != null
        && (swapsInLoop(process, object.base() + frame.offset())
            || pausesNear(process, object, frame));
  }

  private static boolean swapsInLoop(ProbedProcess process, long pc) {
    Architecture architecture = process.architecture();
    for (long jump = pc; jump < pc + LOOP_BYTES; jump++) {
      long start = architecture.jumpTarget(process.memory(), jump);
      if (start <= pc && jump - start < LOOP_BYTES) {
        return LongStream.range(start, jump)
            .mapToObj(at -> architecture.instructionAt(process.memory(), at))
            .anyMatch(Architecture.Instruction.ATOMIC_UPDATE::equals);
      }
    }
    return false;
  }

  private static boolean pausesNear(ProbedProcess process, LoadedObject object, Frame frame) {
    return LongStream.range(frame.offset() - NEAR_BYTES, frame.offset() + NEAR_BYTES)
        .filter(offset -> waitsAt(process, object, object.base() + offset))
        .mapToObj(offset -> FrameRules.at(object.elf(), offset))
        .anyMatch(rules -> rules != null && rules.functionStart() == frame.functionOffset());
  }

  private static boolean waitsAt(ProbedProcess process, LoadedObject object, long address) {
    long slot = process.architecture().calledSlot(process.memory(), address);
    return process.architecture().isAtPause(process.memory(), address)
        || (slot != 0 && object.elf().importAt(slot - object.base()).equals("sched_yield"));
  }
}
