package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Under valgrind the kernel runs the tool, which loads the program and keeps its registers. */
public final class Valgrind {
  private static final int SEARCHED_WORDS = 32;

  /** Places in VEX's guest state, for DWARF's registers in order. */
  private static final int[] REGISTERS = {
    16, 32, 24, 40, 64, 72, 56, 48, 80, 88, 96, 104, 112, 120, 128, 136, 184
  };

  private static final int STATE_BYTES = 192;
  private static final int CALL_NUMBER = 0;
  private static final int FIRST_ARGUMENT = 5;

  private Valgrind() {}

  public static boolean isTool(String executable) {
    return executable.endsWith("-amd64-linux");
  }

  /** The program's registers in a system call that the tool makes for it, or null. */
  static @Nullable Registers programRegisters(Memory memory, SystemCall call) {
    for (long i = 0; i < SEARCHED_WORDS && !call.arguments().isEmpty(); i++) {
      ByteBuffer state = memory.bytes(memory.word(call.stack() + 8 * i), STATE_BYTES);
      Registers registers =
          Registers.of(Arrays.stream(REGISTERS).mapToObj(state::getLong).toList());
      if (registers.get(CALL_NUMBER) == call.number()
          && registers.get(FIRST_ARGUMENT) == call.arguments().get(0)
          && registers.pc() != 0) {
        return registers;
      }
    }
    return null;
  }
}
