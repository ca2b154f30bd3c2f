package org.initwatch.process.core;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import org.initwatch.binary.Processor;
import org.initwatch.process.Architecture;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall;
import org.initwatch.process.arm.Arm64;
import org.initwatch.process.x86.X86;
import org.jspecify.annotations.Nullable;

/** How each processor's cores keep a thread's registers, and the call that it slept in. */
enum Machine {
  X86_64(X86.ARCHITECTURE, 2, 1024) {
    private static final int FS_BASE = 21;

    @Override
    long threadPointerIn(List<Long> words) {
      return words.get(FS_BASE);
    }

    @Override
    long callEntered(List<Long> words) {
      return words.get(architecture.tracedRegisters().systemCall());
    }

    @Override
    long callAhead(Registers registers) {
      return resultIn(registers);
    }

    // A signal frame does not keep the number. Most code sets it just before the call, and a futex
    // wait is known by its arguments.
    @Override
    SystemCall callBehind(Registers registers, Memory memory) {
      ByteBuffer move = memory.upTo(registers.pc() - 7, 5); // mov $number, %eax
      if (move.limit() == 5 && move.get(0) == (byte) 0xb8) {
        return call(move.getInt(1), registers);
      }
      SystemCall futex = call(architecture.numberOf(SystemCall.Kind.FUTEX), registers);
      boolean fits =
          futex.isFutexWait()
              && memory
                  .tryBytes(futex.futexAddress(), Integer.BYTES)
                  .filter(word -> word.getInt(0) == futex.expectedValue())
                  .isPresent();
      return fits ? futex : call(-1, registers);
    }
  },

  AARCH64(Arm64.ARCHITECTURE, 4, -16) {
    @Override
    long callAhead(Registers registers) {
      return registers.get(architecture.tracedRegisters().systemCall()).orElse(-1);
    }

    @Override
    SystemCall callBehind(Registers registers, Memory memory) {
      return call(callAhead(registers), registers);
    }
  };

  private static final long EINTR = -4;

  /** With EINTR, the kernel's own codes for a call that it would have made again. */
  private static final Set<Long> INTERRUPTED = Set.of(EINTR, -512L, -513L, -514L, -516L);

  /** When they are interrupted half way, these return how far they have come. */
  private static final Set<String> WRITES = Set.of("write", "sendto");

  @SuppressWarnings("ImmutableEnumChecker") // It has no state.
  final Architecture architecture;

  private final int callBytes;
  private final int toControlBlock;

  /**
   * {@code toControlBlock} leads from the thread pointer well into glibc's block for the thread.
   */
  Machine(Architecture architecture, int callBytes, int toControlBlock) {
    this.architecture = architecture;
    this.callBytes = callBytes;
    this.toControlBlock = toControlBlock;
  }

  static Machine of(Processor processor) {
    return valueOf(processor.name());
  }

  /** Zero where a note of its own has it. */
  long threadPointerIn(List<Long> words) {
    return 0;
  }

  /** The number of the system call that the thread was in or leaving; negative if not known. */
  long callEntered(List<Long> words) {
    return -1;
  }

  /** That of the call which a thread at a system call instruction will make. */
  abstract long callAhead(Registers registers);

  /** The call of the instruction before, where the kernel has not kept its number. */
  abstract SystemCall callBehind(Registers registers, Memory memory);

  int registerWords() {
    return architecture.tracedRegisters().words();
  }

  long controlBlockAt(long threadPointer) {
    return threadPointer == 0 ? 0 : threadPointer + toControlBlock;
  }

  Registers registersIn(List<Long> words) {
    return architecture
        .newRegisters()
        .withAll(architecture.tracedRegisters().dwarfOrder().stream().map(words::get).toList());
  }

  /**
   * The call that the dump interrupted, or a yield; null for a thread that was running. The kernel
   * has either set the thread back to make its call again, or given that call a result.
   */
  @Nullable SystemCall sleepOf(Registers registers, long entered, Memory memory) {
    long result = resultIn(registers);
    if (entered >= 0 && INTERRUPTED.contains(result)) {
      // After an earlier stop, a wait with a time limit goes on under another number.
      return "restart_syscall".equals(architecture.nameOfCall(entered))
          ? callBehind(registers, memory)
          : call(entered, registers);
    } else if (isAtCall(memory, registers.pc())) {
      return call(callAhead(registers), registers);
    } else if (entered < 0 && !isAtCall(memory, registers.pc() - callBytes)) {
      return null;
    }
    SystemCall ended = entered >= 0 ? call(entered, registers) : callBehind(registers, memory);
    boolean isShort =
        WRITES.contains(String.valueOf(architecture.nameOf(ended)))
            && result > 0
            && result < ended.arguments().get(2);
    return result == EINTR || isShort || ended.kind() == SystemCall.Kind.YIELD ? ended : null;
  }

  private boolean isAtCall(Memory memory, long address) {
    return architecture.instructionAt(memory, address) == Architecture.Instruction.SYSTEM_CALL;
  }

  long resultIn(Registers registers) {
    return valueAt(architecture.tracedRegisters().result(), registers);
  }

  SystemCall call(long number, Registers registers) {
    return SystemCall.of(
        architecture,
        number,
        architecture.tracedRegisters().arguments().stream()
            .map(place -> valueAt(place, registers))
            .toList(),
        registers.stack(),
        registers.pc());
  }

  /** By its place in {@code user_regs_struct}. */
  private long valueAt(int place, Registers registers) {
    return registers.get(architecture.tracedRegisters().dwarfOrder().indexOf(place)).orElse(0);
  }
}
