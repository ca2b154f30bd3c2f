package org.initwatch.process.arm;

import static org.initwatch.process.arm.Instructions.BYTES;
import static org.initwatch.process.arm.Instructions.wordAt;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.initwatch.binary.Processor;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Architecture;
import org.initwatch.process.CallTable;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall.Kind;
import org.initwatch.process.Valgrind;
import org.jspecify.annotations.Nullable;

/** 64-bit Arm under Linux and its standard calling convention. */
public final class Arm64 implements Architecture {
  public static final Architecture ARCHITECTURE = new Arm64();

  /** x0 to x30, sp and pc: the order of DWARF, ptrace, core files and signal frames alike. */
  static final Registers.Numbering NUMBERING = new Registers.Numbering(33, 29, 31, 32);

  private static final int CALL_NUMBER = 8;
  private static final int LINK = 30;
  private static final int TAG_BITS = 8;

  /** The kernel's choices for the bits of an address. A signature fills those above. */
  private static final int[] ADDRESS_BITS = {48, 47, 42, 39};

  /** Past a signal frame's {@code siginfo_t}, and the start of its {@code ucontext_t}. */
  private static final int REGISTERS_IN_SIGNAL_FRAME = 128 + 184;

  private static final TracedRegisters TRACED =
      new TracedRegisters(
          34, firstNumbers(NUMBERING.count()), firstNumbers(6), 0, CALL_NUMBER, 33, 0, 64);

  private static final Valgrind VALGRIND =
      new Valgrind(
          "-arm64-linux",
          firstNumbers(NUMBERING.count()).stream().map(each -> 16 + Long.BYTES * each).toList(),
          CALL_NUMBER,
          0);

  private Arm64() {}

  private static List<Integer> firstNumbers(int count) {
    return IntStream.range(0, count).boxed().toList();
  }

  /** Takes away a signature, by the widest reading that gives code. */
  static long codeAddress(AddressSpace space, long word) {
    for (int bits : ADDRESS_BITS) {
      if (space.isCode(lowest(bits, word))) {
        return lowest(bits, word);
      }
    }
    return lowest(ADDRESS_BITS[0], word);
  }

  private static long lowest(int bits, long word) {
    return word & ((1L << bits) - 1);
  }

  @Override
  public Processor processor() {
    return Processor.AARCH64;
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

  // There is no call pause. glibc polls no descriptors, with no time limit.
  @Override
  public Kind kindOfCall(long number, List<Long> arguments) {
    return "ppoll".equals(nameOfCall(number)) && arguments.get(1) == 0 && arguments.get(2) == 0
        ? Kind.PAUSE
        : kindOfCall(number);
  }

  @Override
  public Kind callAboutToBeMade(Registers registers) {
    return kindOfCall(registers.get(CALL_NUMBER).orElse(-1));
  }

  /**
   * The number of the call that a stopped thread was in or just leaving, or -1. The kernel forgets
   * it before a stop or a core dump, and moves the thread back if the call is to start again.
   */
  public static long callAround(Memory memory, Registers registers) {
    return LongStream.of(registers.pc(), registers.pc() - BYTES)
            .anyMatch(at -> ARCHITECTURE.instructionAt(memory, at) == Instruction.SYSTEM_CALL)
        ? registers.get(CALL_NUMBER).orElse(-1)
        : -1;
  }

  @Override
  public Instruction instructionAt(Memory memory, long address) {
    return Instructions.kindOf(wordAt(memory, address));
  }

  @Override
  public boolean isAtPause(Memory memory, long address) {
    return Instructions.isSpinHint(wordAt(memory, address - BYTES))
        || Instructions.isSpinHint(wordAt(memory, address));
  }

  @Override
  public boolean spinsWithoutPause() {
    return true;
  }

  @Override
  public long jumpTarget(Memory memory, long address) {
    return Instructions.jumpTarget(memory, address);
  }

  @Override
  public boolean followsClockRead(Memory memory, long address) {
    return Instructions.readsClock(wordAt(memory, address - BYTES));
  }

  @Override
  public boolean followsBrokenUpdate(Memory memory, Registers registers) {
    return ExclusivePairs.followsFailedStore(memory, registers);
  }

  @Override
  public boolean followsCall(AddressSpace space, long address) {
    return Calls.isCall(wordAt(space.memory(), address - BYTES));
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
  public long withoutSignature(AddressSpace space, long returnAddress) {
    return codeAddress(space, returnAddress);
  }

  @Override
  public long withoutTag(long pointer) {
    return lowest(Long.SIZE - TAG_BITS, pointer);
  }

  @Override
  public boolean isInStub(Memory memory, long address) {
    return Calls.isInStub(memory, address);
  }

  @Override
  public @Nullable Registers callerAtEntry(AddressSpace space, Registers registers) {
    OptionalLong link = registers.get(LINK);
    return link.isEmpty()
        ? null
        : registers.at(registers.stack(), codeAddress(space, link.getAsLong()));
  }

  // The instruction is the end of _fini, which makes no call.
  @Override
  public @Nullable Registers callerOfBorrowedReturn(AddressSpace space, Registers registers) {
    Memory memory = space.memory();
    Registers caller =
        wordAt(memory, registers.pc()) == Instructions.POP_FRAME_RECORD
                && !Calls.isCall(wordAt(memory, registers.pc() - BYTES))
            ? callerByFramePointer(space, registers.withFramePointer(registers.stack()))
            : null;
    return caller == null ? null : caller.at(caller.stack(), caller.pc());
  }

  // A frame record may lie anywhere in its frame.
  @Override
  public @Nullable Registers callerByFramePointer(AddressSpace space, Registers registers) {
    Registers caller = registers.throughFrameRecord(space.memory());
    return caller == null ? null : caller.above(caller.stack(), codeAddress(space, caller.pc()));
  }

  @Override
  public @Nullable Registers interruptedBySignal(Memory memory, Registers registers) {
    if (!registers.isStackExact() || !Instructions.returnsFromSignal(memory, registers.pc())) {
      return null;
    }
    return memory
        .tryBytes(registers.stack() + REGISTERS_IN_SIGNAL_FRAME, Long.BYTES * NUMBERING.count())
        .map(
            saved -> newRegisters().withEach(at -> OptionalLong.of(saved.getLong(Long.BYTES * at))))
        .orElse(null);
  }

  @Override
  public OptionalLong guessFramePointer(AddressSpace space, Registers registers, long function) {
    return new CallerSearch(space, registers.stack()).framePointerOf(function);
  }

  @Override
  public @Nullable Registers guessCallerOfLeaf(AddressSpace space, long stack, long function) {
    return new CallerSearch(space, stack).callerOfLeaf(function);
  }

  @Override
  public LongStream callsWithoutTrace(AddressSpace space, long stack, int bytes) {
    return new CallerSearch(space, stack).callsOfInnermostFunctions(bytes);
  }

  @Override
  public Valgrind valgrind() {
    return VALGRIND;
  }
}
