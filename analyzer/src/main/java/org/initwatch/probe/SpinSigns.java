package org.initwatch.probe;

import java.util.List;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.initwatch.binary.FrameRules;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frame;
import org.initwatch.event.Wait;
import org.initwatch.process.Architecture;
import org.initwatch.process.Architecture.Instruction;
import org.initwatch.process.Memory;
import org.initwatch.process.SystemCall;
import org.initwatch.runtime.ProbedProcess;

/** Tells from one sample whether a thread spins, by the code around one of its frames. */
record SpinSigns(ProbedProcess process, LoadedObject object, Frame frame) {
  private static final int NEAR_BYTES = 256;
  private static final int LOOP_BYTES = 96;

  /** A loop may call a small function that tests its flag, or that yields. */
  private static final int FRAMES = 2;

  /** {@code SPINNING} in a loop that only waits, {@code POLLING} in one that may do more. */
  static Optional<Wait.State> stateOf(ProbedProcess process, Sighting thread, List<Frame> stack) {
    SystemCall call = thread.call();
    if (call != null && call.kind() != SystemCall.Kind.YIELD) {
      return Optional.empty();
    }
    List<SpinSigns> places =
        stack.stream()
            .limit(FRAMES)
            .filter(frame -> frame.functionOffset() != 0)
            .flatMap(
                frame ->
                    Optional.ofNullable(process.objectOf(frame))
                        .map(object -> new SpinSigns(process, object, frame))
                        .stream())
            .toList();
    if (places.stream().anyMatch(SpinSigns::isInClosedLoop)) {
      return Optional.of(Wait.State.SPINNING);
    }
    return call != null || places.stream().anyMatch(SpinSigns::waitsNearby)
        ? Optional.of(Wait.State.POLLING)
        : Optional.empty();
  }

  // The innermost loop must pause, yield or swap a word, and ask neither a function nor a clock.
  private boolean isInClosedLoop() {
    long pc = object.base() + frame.offset();
    for (long jump = pc; jump < pc + LOOP_BYTES; jump++) {
      long start = architecture().jumpTarget(memory(), jump);
      if (start <= pc && jump - start < LOOP_BYTES) {
        return anyBetween(start, jump, at -> waitsAt(at) || is(at, Instruction.ATOMIC_UPDATE))
            && !anyBetween(start + 1, jump, this::looksOutsideAt);
      }
    }
    return false;
  }

  private boolean waitsNearby() {
    long pc = object.base() + frame.offset();
    return anyBetween(pc - NEAR_BYTES, pc + NEAR_BYTES, at -> waitsAt(at) && isInFunction(at));
  }

  private static boolean anyBetween(long first, long last, LongPredicate test) {
    return LongStream.rangeClosed(first, last).anyMatch(test);
  }

  private boolean isInFunction(long address) {
    FrameRules rules = FrameRules.at(object.elf(), address - object.base());
    return rules != null && rules.functionStart() == frame.functionOffset();
  }

  private boolean waitsAt(long address) {
    return architecture().isAtPause(memory(), address)
        || !YieldCalls.slotsBefore(process, address).isEmpty();
  }

  private boolean looksOutsideAt(long address) {
    return (architecture().followsCall(process, address) && !followsPlainYield(address))
        || architecture().followsClockRead(memory(), address)
        || is(address, Instruction.SYSTEM_CALL);
  }

  // A function in between may do more.
  private boolean followsPlainYield(long address) {
    return YieldCalls.slotsBefore(process, address)
        .contains(architecture().calledSlot(memory(), address));
  }

  private boolean is(long address, Instruction kind) {
    return architecture().instructionAt(memory(), address) == kind;
  }

  private Architecture architecture() {
    return process.architecture();
  }

  private Memory memory() {
    return process.memory();
  }
}
