package org.initwatch.agent.weave;

import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.Opcodes;

/** The lengths of bytecode instructions. */
final class Instructions {
  private static final int WIDE = 196;

  /** One digit for each opcode; zero where the length varies. */
  private static final String LENGTHS =
      "1111111111111111232332222211111111111111111111111111112222211111111111"
          + "1111111111111111111111111111111111111111111111111111111111111131111111"
          + "11111111111113333333333333333200111111333333355323113311043355";

  private Instructions() {}

  /** Of the instruction at {@code at}, in a method whose code begins at {@code start}. */
  static int length(ClassReader reader, int start, int at) {
    int opcode = reader.readByte(at);
    int fixed = LENGTHS.charAt(opcode) - '0';
    if (fixed != 0) {
      return fixed;
    }
    if (opcode == WIDE) {
      return reader.readByte(at + 1) == Opcodes.IINC ? 6 : 4;
    }
    int table = at + 4 - (at - start) % 4;
    int size =
        opcode == Opcodes.TABLESWITCH
            ? 12 + 4 * (reader.readInt(table + 8) - reader.readInt(table + 4) + 1)
            : 8 + 8 * reader.readInt(table + 4);
    // A malformed table must not send the scan backwards.
    return Math.max(1, table - at + size);
  }
}
