package org.initwatch.process.x86;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Architecture;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall;
import org.initwatch.process.SystemCall.Kind;
import org.jspecify.annotations.Nullable;

/** x86-64 under Linux and the System V calling convention. */
public final class X86 implements Architecture {
  public static final Architecture ARCHITECTURE = new X86();

  static final Registers.Numbering NUMBERING = new Registers.Numbering(17, 6, 7, 16);
  static final int RAX = 0;
  static final int RDI = 5;

  private static final int SCAN_BYTES = 32 << 10;
  private static final int FRAME_BYTES_LIMIT = 1 << 20;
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
  private static final Map<Long, Kind> KINDS =
      Map.of(
          3L, Kind.CLOSE,
          24L, Kind.YIELD,
          34L, Kind.PAUSE,
          128L, Kind.AWAIT_SIGNAL,
          130L, Kind.PAUSE,
          202L, Kind.FUTEX,
          274L, Kind.GET_ROBUST_LIST);

  private X86() {}

  @Override
  public Registers newRegisters() {
    return new Registers(NUMBERING);
  }

  @Override
  public TracedRegisters tracedRegisters() {
    return TRACED;
  }

  @Override
  public Kind kindOfCall(long number) {
    return number < 0 ? Kind.NONE : KINDS.getOrDefault(number, Kind.OTHER);
  }

  @Override
  public long numberOf(Kind kind) {
    return KINDS.keySet().stream()
        .filter(number -> KINDS.get(number) == kind)
        .min(Long::compare)
        .orElseThrow();
  }

  @Override
  public @Nullable String nameOfCall(long number) {
    return CallNames.of(number);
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
  public boolean followsClockRead(Memory memory, long address) {
    return Instructions.followsClockRead(memory, address);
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
  public @Nullable Registers callerAtEntry(Memory memory, Registers registers) {
    return memory
        .tryWord(registers.stack())
        .map(returnAddress -> registers.at(registers.stack() + Long.BYTES, returnAddress))
        .orElse(null);
  }

  @Override
  public @Nullable Registers callerByFramePointer(Memory memory, Registers registers) {
    long frame = registers.framePointer().orElse(0);
    if (frame < registers.stack() || frame - registers.stack() > FRAME_BYTES_LIMIT) {
      return null;
    }
    return memory
        .tryBytes(frame, 16)
        .map(
            saved ->
                newRegisters().at(frame + 16, saved.getLong(8)).withFramePointer(saved.getLong(0)))
        .orElse(null);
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
  public boolean isEmulator(String executable) {
    return Valgrind.isTool(executable);
  }

  @Override
  public @Nullable Registers emulatedRegisters(Memory memory, SystemCall call) {
    return Valgrind.programRegisters(memory, call);
  }
}
