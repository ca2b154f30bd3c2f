package org.initwatch.process;

import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** All that the probes know of a processor and its calling convention. */
public interface Architecture {
  /** What an instruction means to a loop that is being stepped through. */
  enum Instruction {
    OTHER,
    SYSTEM_CALL,
    /** The program could tell from it that it is being stepped, or be hurt; or it is unreadable. */
    UNSAFE_TO_STEP,
    ATOMIC_UPDATE,
    JUMP_TO_ITSELF,
    RETURN
  }

  /**
   * Places in the kernel's {@code user_regs_struct}, in words.
   *
   * @param dwarfOrder those of the registers, in DWARF's numbering
   * @param arguments those of a system call
   * @param stepFlag the bit in {@code flags} by which a program steps itself
   * @param vectorWords how much of the floating-point state is registers
   */
  record TracedRegisters(
      int words,
      List<Integer> dwarfOrder,
      List<Integer> arguments,
      int result,
      int systemCall,
      int flags,
      long stepFlag,
      int vectorWords) {}

  /** A set in which no register is known yet. */
  Registers newRegisters();

  TracedRegisters tracedRegisters();

  SystemCall.Kind kindOfCall(long number);

  long numberOf(SystemCall.Kind kind);

  /** Null for a call that threads seldom sleep in or repeat. */
  @Nullable String nameOfCall(long number);

  /** The call that a thread at a system call instruction is about to make. */
  SystemCall.Kind callAboutToBeMade(Registers registers);

  Instruction instructionAt(Memory memory, long address);

  /** Whether a thread stopped here has just run, or is about to run, a spin loop's hint. */
  boolean isAtPause(Memory memory, long address);

  /** Whether the instruction before an address read the processor's clock. */
  boolean followsClockRead(Memory memory, long address);

  /** The slot of the global offset table that the call before an address goes through, or 0. */
  long calledSlot(Memory memory, long returnAddress);

  /** That slot, or those that a small function called there may jump through in its turn. */
  List<Long> reachedSlots(Memory memory, long returnAddress);

  /** Whether the code just before a call makes this small number its first argument. */
  boolean passesNumber(Memory memory, long returnAddress, long number);

  /** The caller of a function that has not touched the stack. */
  @Nullable Registers callerAtEntry(Memory memory, Registers registers);

  @Nullable Registers callerByFramePointer(Memory memory, Registers registers);

  /** Searches the stack for the frame pointer of a function, when it is not known. */
  OptionalLong guessFramePointer(AddressSpace space, Registers registers, long function);

  /** Whether an executable is an emulator, which loads the program and keeps its registers. */
  boolean isEmulator(String executable);

  /** The program's registers in a system call that an emulator makes for it. */
  @Nullable Registers emulatedRegisters(Memory memory, SystemCall call);
}
