package org.initwatch.process;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import org.initwatch.binary.Processor;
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
    JUMP_TO_ITSELF
  }

  /**
   * Places in the kernel's {@code user_regs_struct}, in words.
   *
   * @param dwarfOrder those of the registers, in DWARF's numbering
   * @param arguments those of a system call
   * @param stepFlag the bit in {@code flags} by which a program steps itself, if it can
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

  Processor processor();

  /** A set in which no register is known yet. */
  Registers newRegisters();

  TracedRegisters tracedRegisters();

  CallTable calls();

  default SystemCall.Kind kindOfCall(long number) {
    return calls().kindOf(number);
  }

  /** The same where the six arguments are known too. */
  default SystemCall.Kind kindOfCall(long number, List<Long> arguments) {
    return kindOfCall(number);
  }

  default long numberOf(SystemCall.Kind kind) {
    return calls().numberOf(kind);
  }

  /** Null for a call that threads seldom sleep in or repeat. */
  default @Nullable String nameOfCall(long number) {
    return calls().nameOf(number);
  }

  /** The same, but {@code pause} for a poll that stands in for it. */
  default @Nullable String nameOf(SystemCall call) {
    return call.kind() == kindOfCall(call.number()) ? nameOfCall(call.number()) : "pause";
  }

  /** The call that a thread at a system call instruction is about to make. */
  SystemCall.Kind callAboutToBeMade(Registers registers);

  Instruction instructionAt(Memory memory, long address);

  /** Whether a thread stopped here has just run, or is about to run, a spin loop's hint. */
  boolean isAtPause(Memory memory, long address);

  /** Whether it is usual for a spin loop to have no such hint. */
  default boolean spinsWithoutPause() {
    return false;
  }

  /** Where a short jump at an address leads; 0 if there is none. */
  long jumpTarget(Memory memory, long address);

  /** Whether the instruction before an address read the processor's clock. */
  boolean followsClockRead(Memory memory, long address);

  /** Whether an atomic update has just failed, as steps make it do, and will be tried again. */
  default boolean followsBrokenUpdate(Memory memory, Registers registers) {
    return false;
  }

  /** Whether the instruction before an address may be a call. */
  boolean followsCall(AddressSpace space, long address);

  /** The slot of the global offset table that the call before an address goes through, or 0. */
  long calledSlot(Memory memory, long returnAddress);

  /** That slot, or those that a small function called there may jump through in its turn. */
  List<Long> reachedSlots(Memory memory, long returnAddress);

  /** Whether the code just before a call makes this small number its first argument. */
  boolean passesNumber(Memory memory, long returnAddress, long number);

  /** A return address as it was before a function signed it. */
  default long withoutSignature(AddressSpace space, long returnAddress) {
    return returnAddress;
  }

  /** A pointer to data, without the bits that the processor ignores. */
  default long withoutTag(long pointer) {
    return pointer;
  }

  /** Whether this is in a stub of the linker's that has no frame rules and touches no stack. */
  default boolean isInStub(Memory memory, long address) {
    return false;
  }

  /** The caller of a function that has not touched the stack. */
  @Nullable Registers callerAtEntry(AddressSpace space, Registers registers);

  /** Null unless this is the instruction that the shim borrows to return from {@code dlsym}. */
  @Nullable Registers callerOfBorrowedReturn(AddressSpace space, Registers registers);

  @Nullable Registers callerByFramePointer(AddressSpace space, Registers registers);

  /** What a signal interrupted, if a handler returns here and no frame rules say so. */
  default @Nullable Registers interruptedBySignal(Memory memory, Registers registers) {
    return null;
  }

  /** Searches the stack for the frame pointer of a function, when it is not known. */
  OptionalLong guessFramePointer(AddressSpace space, Registers registers, long function);

  /**
   * Searches for the caller of a function whose return address is in a register that is not known.
   */
  default @Nullable Registers guessCallerOfLeaf(AddressSpace space, long stack, long function) {
    return null;
  }

  /**
   * The return addresses of calls that a running thread may be making, though its stack cannot show
   * them, since they stay in a register.
   */
  default LongStream callsWithoutTrace(AddressSpace space, long stack, int bytes) {
    return LongStream.empty();
  }

  Valgrind valgrind();

  /** Whether an executable is an emulator, which loads the program and keeps its registers. */
  default boolean isEmulator(String executable) {
    return executable.endsWith(valgrind().toolSuffix());
  }

  /** The program's registers in a system call that an emulator makes for it. */
  default @Nullable Registers emulatedRegisters(Memory memory, SystemCall call) {
    return valgrind().programRegisters(memory, call, newRegisters());
  }
}
