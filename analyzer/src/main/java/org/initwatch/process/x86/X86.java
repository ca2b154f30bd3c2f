package org.initwatch.process.x86;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import org.initwatch.binary.Processor;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Architecture;
import org.initwatch.process.CallTable;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall.Kind;
import org.initwatch.process.Valgrind;
import org.jspecify.annotations.Nullable;

/** x86-64 under Linux and the System V calling convention. */
public final class X86 implements Architecture {
  public static final Architecture ARCHITECTURE = new X86();

  private static final Registers.Numbering NUMBERING = new Registers.Numbering(17, 6, 7, 16);
  private static final int RAX = 0;
  private static final int RDI = 5;
  private static final int SCAN_BYTES = 32 << 10;
  private static final TracedRegisters TRACED =
      new TracedRegisters(
          27,
          List.of(10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16),
          List.of(14, 13, 12, 7, 9, 8),
          10,
          15,
          18,
          0x100,
          52);
  private static final Valgrind VALGRIND =
      new Valgrind(
          "-amd64-linux",
          List.of(16, 32, 24, 40, 64, 72, 56, 48, 80, 88, 96, 104, 112, 120, 128, 136, 184),
          RAX,
          RDI);

  private X86() {}

  @Override
  public Processor processor() {
    return Processor.X86_64;
  }

  @Override
  public Registers newRegisters() {
    return new Registers(NUMBERING);
  }

  @Override
  public TracedRegisters tracedRegisters() {
    return TRACED;
  }

  @Override
  public CallTable calls() {
    return CallNames.TABLE;
  }

  @Override
  public Kind callAboutToBeMade(Registers registers) {
    return kindOfCall(registers.get(RAX).orElse(-1));
  }

  @Override
  public Instruction instructionAt(Memory memory, long address) {
    return Instructions.at(memory, address);
  }

  @Override
  public boolean isAtPause(Memory memory, long address) {
    return Instructions.isPause(memory, address - 2) || Instructions.isPause(memory, address);
  }

  @Override
  public long jumpTarget(Memory memory, long address) {
    return Instructions.jumpTarget(memory, address);
  }

  @Override
  public boolean followsClockRead(Memory memory, long address) {
    return Instructions.followsClockRead(memory, address);
  }

  @Override
  public boolean followsCall(AddressSpace space, long address) {
    return Calls.mayEndAt(space, address);
  }

  @Override
  public long calledSlot(Memory memory, long returnAddress) {
    return Calls.slot(memory, returnAddress);
  }

  @Override
  public List<Long> reachedSlots(Memory memory, long returnAddress) {
    return Calls.reachedSlots(memory, returnAddress);
  }

  @Override
  public boolean passesNumber(Memory memory, long returnAddress, long number) {
    return Calls.passesNumber(memory, returnAddress, number);
  }

  @Override
  public @Nullable Registers callerAtEntry(AddressSpace space, Registers registers) {
    return space
        .memory()
        .tryWord(registers.stack())
        .map(returnAddress -> registers.at(registers.stack() + Long.BYTES, returnAddress))
        .orElse(null);
  }

  @Override
  public @Nullable Registers callerOfBorrowedReturn(AddressSpace space, Registers registers) {
    return Instructions.isReturn(space.memory(), registers.pc())
        ? callerAtEntry(space, registers)
        : null;
  }

  @Override
  public @Nullable Registers callerByFramePointer(AddressSpace space, Registers registers) {
    return registers.throughFrameRecord(space.memory());
  }

  // It lies just below a return address whose call can lead to the function.
  @Override
  public OptionalLong guessFramePointer(AddressSpace space, Registers registers, long function) {
    ByteBuffer stack = space.memory().upTo(registers.stack(), SCAN_BYTES);
    for (int at = Long.BYTES; at + Long.BYTES <= stack.limit(); at += Long.BYTES) {
      long word = stack.getLong(at);
      if ((registers.stack() + at) % 16 == 8
          && space.isCode(word)
          && Calls.canLeadTo(space, word, function)) {
        return OptionalLong.of(registers.stack() + at - Long.BYTES);
      }
    }
    return OptionalLong.empty();
  }

  @Override
  public Valgrind valgrind() {
    return VALGRIND;
  }
}
