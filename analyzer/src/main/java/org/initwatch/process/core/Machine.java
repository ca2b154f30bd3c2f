package org.initwatch.process.core;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.initwatch.process.Architecture;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall;
import org.initwatch.process.x86.X86;
import org.jspecify.annotations.Nullable;

/** How each processor's cores keep a thread's registers, and the call that it slept in. */
enum Machine {
  X86_64(62, X86.ARCHITECTURE, List.of(5, 4, 1, 10, 8, 9), 2) {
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
      return registers.get(RESULT).orElse(-1);
    }
  };

  private static final int RESULT = 0;
  private static final long EINTR = -4;

  /** With EINTR, the kernel's own codes for a call that it would have made again. */
  private static final Set<Long> INTERRUPTED = Set.of(EINTR, -512L, -513L, -514L, -516L);

  final Architecture architecture;
  private final int number;
  private final List<Integer> arguments;
  private final int callBytes;

  /** The arguments of a system call are in DWARF's numbering. */
  Machine(int number, Architecture architecture, List<Integer> arguments, int callBytes) {
    this.number = number;
    this.architecture = architecture;
    this.arguments = arguments;
    this.callBytes = callBytes;
  }

  static Optional<Machine> withNumber(int elfMachine) {
    return Arrays.stream(values()).filter(each -> each.number == elfMachine).findFirst();
  }

  /** Zero where a note of its own has it. */
  abstract long threadPointerIn(List<Long> words);

  /** The number of the system call that the thread was in or leaving; negative if not known. */
  abstract long callEntered(List<Long> words);

  /** That of the call which a thread at a system call instruction will make. */
  abstract long callAhead(Registers registers);

  int registerWords() {
    return architecture.tracedRegisters().words();
  }

  Registers registersIn(List<Long> words) {
    return architecture
        .newRegisters()
        .withAll(architecture.tracedRegisters().dwarfOrder().stream().map(words::get).toList());
  }

  /**
   * The call that the dump interrupted, or a yield; null for a thread that was running. The kernel
   * has either left an error as its result, or has set the thread back to make it again.
   */
  @Nullable SystemCall sleepOf(Registers registers, long entered, Memory memory) {
    long result = registers.get(RESULT).orElse(0);
    if (architecture.kindOfCall(entered) == SystemCall.Kind.YIELD
        || (entered >= 0 && INTERRUPTED.contains(result))) {
      return call(entered, registers);
    } else if (isAtCall(memory, registers.pc())) {
      return call(callAhead(registers), registers);
    }
    return result == EINTR && isAtCall(memory, registers.pc() - callBytes)
        ? endedByHandler(registers, memory)
        : null;
  }

  // A signal frame does not keep the number. But a futex wait is known by its arguments.
  private SystemCall endedByHandler(Registers registers, Memory memory) {
    SystemCall futex = call(architecture.numberOf(SystemCall.Kind.FUTEX), registers);
    return futex.isFutexWait()
            && memory
                .tryBytes(futex.futexAddress(), Integer.BYTES)
                .filter(word -> word.getInt(0) == futex.expectedValue())
                .isPresent()
        ? futex
        : call(-1, registers);
  }

  private boolean isAtCall(Memory memory, long address) {
    return architecture.instructionAt(memory, address) == Architecture.Instruction.SYSTEM_CALL;
  }

  private SystemCall call(long callNumber, Registers registers) {
    return new SystemCall(
        callNumber,
        architecture.kindOfCall(callNumber),
        arguments.stream().map(each -> registers.get(each).orElse(0)).toList(),
        registers.stack(),
        registers.pc());
  }
}
