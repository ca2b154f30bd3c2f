package org.initwatch.process;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.initwatch.binary.FrameRules;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.jspecify.annotations.Nullable;

/** Walks a native stack, as far as it can be read. */
public final class Unwinder {
  private static final int FRAME_LIMIT = 512;

  private final AddressSpace space;
  private final Architecture architecture;
  private final Memory memory;

  public Unwinder(AddressSpace space) {
    this.space = space;
    this.architecture = space.architecture();
    this.memory = space.memory();
  }

  /**
   * The frames from these registers outwards. Code without frame rules, such as a JIT's, is crossed
   * by its frame pointers, and has frames with no module.
   */
  public List<Frame> unwind(Registers start) {
    return unwind(start, any -> {});
  }

  /** Also passes on the registers that each handler on the stack interrupted, innermost first. */
  public List<Frame> unwind(Registers start, Consumer<Registers> underHandler) {
    // A call through a null or wild pointer leaves a return address and nothing else.
    Registers first = space.isCode(start.pc()) ? start : architecture.callerAtEntry(space, start);
    return unwind(first, true, underHandler);
  }

  /** The frames from a return address outwards. */
  public List<Frame> unwindFromCall(Registers start) {
    return unwind(start, false, any -> {});
  }

  private List<Frame> unwind(
      @Nullable Registers start, boolean wasInterrupted, Consumer<Registers> underHandler) {
    List<Frame> frames = new ArrayList<>();
    Registers registers = start;
    boolean interrupted = wasInterrupted;
    while (registers != null && frames.size() < FRAME_LIMIT && space.isCode(registers.pc())) {
      // A return address can be the first byte of the next function or line.
      long pc = registers.pc() - (interrupted ? 0 : 1);
      LoadedObject object = space.objectAt(pc);
      FrameRules rules = object == null ? null : FrameRules.at(object.elf(), pc - object.base());
      Registers beforeSignal = architecture.interruptedBySignal(memory, registers);
      boolean isSignalFrame = beforeSignal != null || (rules != null && rules.isSignalFrame());
      // The shim returns from dlsym through a borrowed instruction, which is no frame.
      Registers borrower =
          rules == null && !interrupted
              ? architecture.callerOfBorrowedReturn(space, registers)
              : null;
      if (borrower == null) {
        frames.add(frame(object, rules, pc, registers, interrupted, isSignalFrame));
      }
      Registers caller =
          beforeSignal != null
              ? beforeSignal
              : borrower != null ? borrower : callerOf(object, rules, registers, interrupted);
      // Where a call leaves its return address in a register, an innermost frame may be empty.
      long lowest = registers.stack() + (interrupted ? 0 : 1);
      registers = caller != null && (isSignalFrame || caller.stack() >= lowest) ? caller : null;
      interrupted = isSignalFrame;
      if (isSignalFrame && registers != null) {
        underHandler.accept(registers);
      }
    }
    return frames;
  }

  private Frame frame(
      @Nullable LoadedObject object,
      @Nullable FrameRules rules,
      long pc,
      Registers registers,
      boolean interrupted,
      boolean isSignalFrame) {
    if (object == null) {
      return new Frame(Language.NATIVE, registers.stack(), "", pc, 0, "", "", "", 0);
    }
    long slot = interrupted ? 0 : architecture.calledSlot(memory, registers.pc());
    long function = rules == null ? 0 : rules.functionStart();
    return new Frame(
        Language.NATIVE,
        registers.stack(),
        object.path(),
        pc - object.base(),
        function,
        isSignalFrame
            ? Frame.SIGNAL_FRAME
            : object.nameAt(rules == null ? pc : object.base() + function),
        slot == 0 ? "" : object.elf().importAt(slot - object.base()),
        "",
        0);
  }

  private @Nullable Registers callerOf(
      @Nullable LoadedObject object,
      @Nullable FrameRules rules,
      Registers registers,
      boolean interrupted) {
    if (object != null && rules != null) {
      return byRules(rules, registers, object.base() + rules.functionStart());
    }
    return interrupted && architecture.isInStub(memory, registers.pc())
        ? architecture.callerAtEntry(space, registers)
        : architecture.callerByFramePointer(space, registers);
  }

  private @Nullable Registers byRules(FrameRules rules, Registers given, long function) {
    FrameRules.Rule baseRule = rules.base();
    // /proc gives no frame pointer.
    OptionalLong guess =
        baseRule.register() == given.numbering().framePointer() && given.framePointer().isEmpty()
            ? architecture.guessFramePointer(space, given, function)
            : OptionalLong.empty();
    Registers registers = guess.isPresent() ? given.withFramePointer(guess.getAsLong()) : given;
    OptionalLong base = baseOf(rules, registers);
    if (base.isEmpty()) {
      return null;
    }
    Registers caller =
        architecture
            .newRegisters()
            .withEach(column -> value(rules.register(column), column, registers, base.getAsLong()));
    OptionalLong returnAddress = caller.get(rules.returnColumn());
    if (returnAddress.isPresent()) {
      return caller.at(
          base.getAsLong(), architecture.withoutSignature(space, returnAddress.getAsLong()));
    }
    // Nor does /proc give the link register.
    return rules.register(rules.returnColumn()).kind() == FrameRules.Kind.SAME
        ? architecture.guessCallerOfLeaf(space, base.getAsLong(), function)
        : null;
  }

  private OptionalLong baseOf(FrameRules rules, Registers registers) {
    FrameRules.Rule saved = rules.register(registers.numbering().framePointer());
    OptionalLong framePointer = registers.framePointer();
    // A frame pointer points to where its function has saved the one before.
    if (!registers.isStackExact()
        && framePointer.isPresent()
        && saved.kind() == FrameRules.Kind.AT_BASE) {
      return OptionalLong.of(framePointer.getAsLong() - saved.offset());
    }
    return rules.base().kind() == FrameRules.Kind.SAME
        ? OptionalLong.empty()
        : value(rules.base(), 0, registers, 0);
  }

  private OptionalLong value(FrameRules.Rule rule, int column, Registers registers, long base) {
    OptionalLong source = registers.get(rule.register());
    return switch (rule.kind()) {
      case SAME -> registers.get(column);
      case UNDEFINED -> OptionalLong.empty();
      case AT_BASE -> wordAt(base + rule.offset());
      case REGISTER_PLUS ->
          source.isEmpty() ? source : OptionalLong.of(source.getAsLong() + rule.offset());
      case AT_REGISTER_PLUS ->
          source.isEmpty() ? source : wordAt(source.getAsLong() + rule.offset());
    };
  }

  private OptionalLong wordAt(long address) {
    return memory.tryWord(address).map(OptionalLong::of).orElse(OptionalLong.empty());
  }
}
