package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.initwatch.elf.FrameRules;
import org.initwatch.event.Frame;
import org.initwatch.model.Stacks;
import org.jspecify.annotations.Nullable;

/** Walks a native stack. */
public final class Unwinder {
  private static final int FRAME_LIMIT = 512;
  private static final int SCAN_BYTES = 32 << 10;

  private final AddressSpace space;
  private final Memory memory;

  public Unwinder(AddressSpace space) {
    this.space = space;
    this.memory = space.memory();
  }

  /**
   * The frames from these registers outwards. Code without frame rules, such as a JIT's, is crossed
   * by its frame pointers, and has frames with no module.
   */
  public List<Frame> unwind(Registers start) {
    return unwind(start, true);
  }

  /** The same from a return address. */
  List<Frame> unwindFromCall(Registers start) {
    return unwind(start, false);
  }

  private List<Frame> unwind(Registers start, boolean wasInterrupted) {
    List<Frame> frames = new ArrayList<>();
    Registers registers = start;
    boolean interrupted = wasInterrupted;
    while (registers != null && frames.size() < FRAME_LIMIT && space.isCode(registers.pc())) {
      // A return address can be the first byte of the next function or line.
      long pc = registers.pc() - (interrupted ? 0 : 1);
      LoadedObject object = space.objectAt(pc);
      FrameRules rules = object == null ? null : FrameRules.at(object.elf(), pc - object.base());
      // The shim returns from dlsym through a borrowed instruction, which is no frame.
      boolean borrowed = rules == null && !interrupted && X86.isReturn(memory, registers.pc());
      if (!borrowed) {
        frames.add(frame(object, rules, pc, registers, interrupted));
      }
      Registers caller =
          object != null && rules != null
              ? byRules(rules, registers, object.base() + rules.functionStart())
              : borrowed ? byReturn(registers) : byFramePointer(registers);
      interrupted = rules != null && rules.isSignalFrame();
      registers =
          caller != null && (interrupted || caller.stack() > registers.stack()) ? caller : null;
    }
    // A call through a null or wild pointer leaves a return address and nothing else.
    if (frames.isEmpty() && space.isCode(memory.word(start.stack()))) {
      return unwind(byReturn(start));
    }
    return frames;
  }

  private Frame frame(
      @Nullable LoadedObject object,
      @Nullable FrameRules rules,
      long pc,
      Registers registers,
      boolean interrupted) {
    if (object == null) {
      return new Frame(false, registers.stack(), "", pc, 0, "", "", "", 0);
    }
    long slot = interrupted ? 0 : X86.calledSlot(memory, registers.pc());
    long function = rules == null ? 0 : rules.functionStart();
    return new Frame(
        false,
        registers.stack(),
        object.path(),
        pc - object.base(),
        function,
        rules != null && rules.isSignalFrame()
            ? Stacks.SIGNAL_FRAME
            : object.nameAt(rules == null ? pc : object.base() + function),
        slot == 0 ? "" : object.elf().importAt(slot - object.base()),
        "",
        0);
  }

  private @Nullable Registers byRules(FrameRules rules, Registers registers, long function) {
    FrameRules.Rule baseRule = rules.base();
    if (baseRule.register() == Registers.FRAME_POINTER && !registers.has(Registers.FRAME_POINTER)) {
      guessFramePointer(registers, function);
    }
    OptionalLong base =
        baseRule.kind() == FrameRules.Kind.SAME
            ? OptionalLong.empty()
            : value(baseRule, 0, registers, 0);
    if (base.isEmpty()) {
      return null;
    }
    Registers caller = new Registers();
    for (int column = 0; column < FrameRules.COLUMNS; column++) {
      OptionalLong value = value(rules.register(column), column, registers, base.getAsLong());
      if (value.isPresent()) {
        caller.set(column, value.getAsLong());
      }
    }
    return caller.has(Registers.PC) ? caller.set(Registers.STACK_POINTER, base.getAsLong()) : null;
  }

  private OptionalLong value(FrameRules.Rule rule, int column, Registers registers, long base) {
    int source = rule.kind() == FrameRules.Kind.SAME ? column : rule.register();
    if (rule.kind() == FrameRules.Kind.AT_BASE) {
      return OptionalLong.of(memory.word(base + rule.offset()));
    }
    if (rule.kind() == FrameRules.Kind.UNDEFINED || !registers.has(source)) {
      return OptionalLong.empty();
    }
    long sum = registers.get(source) + rule.offset();
    return OptionalLong.of(
        rule.kind() == FrameRules.Kind.AT_REGISTER_PLUS ? memory.word(sum) : sum);
  }

  // /proc gives no frame pointer. It lies just below a return address whose call can lead here.
  private void guessFramePointer(Registers registers, long function) {
    ByteBuffer stack = memory.bytes(registers.stack(), SCAN_BYTES);
    for (int at = 8; at < SCAN_BYTES; at += 8) {
      long word = stack.getLong(at);
      if ((registers.stack() + at) % 16 == 8 && space.isCode(word) && canCall(word, function)) {
        registers.set(Registers.FRAME_POINTER, registers.stack() + at - 8);
        return;
      }
    }
  }

  private boolean canCall(long returnAddress, long function) {
    long slot = X86.calledSlot(memory, returnAddress);
    if (slot != 0) {
      return memory.word(slot) == function;
    }
    long target = X86.directTarget(memory, returnAddress);
    return target == function
        || (!space.isCode(target) && X86.followsIndirectCall(memory, returnAddress));
  }

  private Registers byReturn(Registers registers) {
    Registers caller = new Registers();
    IntStream.range(0, FrameRules.COLUMNS)
        .filter(registers::has)
        .forEach(column -> caller.set(column, registers.get(column)));
    return caller
        .set(Registers.PC, memory.word(registers.stack()))
        .set(Registers.STACK_POINTER, registers.stack() + 8);
  }

  private @Nullable Registers byFramePointer(Registers registers) {
    long frame = registers.get(Registers.FRAME_POINTER);
    if (!registers.has(Registers.FRAME_POINTER)
        || frame < registers.stack()
        || frame - registers.stack() > 1 << 20) {
      return null;
    }
    return Registers.of(frame + 16, memory.word(frame + 8))
        .set(Registers.FRAME_POINTER, memory.word(frame));
  }
}
