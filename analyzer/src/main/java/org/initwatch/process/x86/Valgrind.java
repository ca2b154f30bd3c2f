package org.initwatch.process.x86;

import java.util.Arrays;
import java.util.stream.LongStream;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall;
import org.jspecify.annotations.Nullable;

/** Under valgrind the kernel runs the tool, which loads the program and keeps its registers. */
final class Valgrind {
  private static final int SEARCHED_WORDS = 32;

  /** Places in VEX's guest state, for DWARF's registers in order. */
  private static final int[] REGISTERS = {
    16, 32, 24, 40, 64, 72, 56, 48, 80, 88, 96, 104, 112, 120, 128, 136, 184
  };

  private static final int STATE_BYTES = 192;

  private Valgrind() {}

  static boolean isTool(String executable) {
    return executable.endsWith("-amd64-linux");
  }

  /** One of the words on the tool's stack points to the state, which has the call's own values. */
  static @Nullable Registers programRegisters(Memory memory, SystemCall call) {
    if (call.arguments().isEmpty()) {
      return null;
    }
    return LongStream.range(0, SEARCHED_WORDS)
        .mapToObj(i -> memory.tryWord(call.stack() + Long.BYTES * i))
        .flatMap(word -> word.flatMap(state -> memory.tryBytes(state, STATE_BYTES)).stream())
        .map(state -> Arrays.stream(REGISTERS).mapToObj(state::getLong).toList())
        .filter(values -> values.get(X86.RAX) == call.number())
        .filter(values -> values.get(X86.RDI).equals(call.arguments().get(0)))
        .map(new Registers(X86.NUMBERING)::withAll)
        .filter(registers -> registers.pc() != 0)
        .findFirst()
        .orElse(null);
  }
}
