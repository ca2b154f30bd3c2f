package org.initwatch.process.x86;

import java.nio.ByteBuffer;
import java.util.Set;
import org.initwatch.process.Architecture.Instruction;
import org.initwatch.process.Memory;

/** Knows a few instructions by their first bytes. */
final class Instructions {
  private static final int LONGEST_PATTERN = 4;
  private static final int OPERAND_SIZE_PREFIX = 0x66;
  private static final int LOCK_PREFIX = 0xf0;

  /** pushf, popf, int3, int and int1. */
  private static final Set<Integer> FLAGS_AND_TRAPS = Set.of(0x9c, 0x9d, 0xcc, 0xcd, 0xf1);

  private Instructions() {}

  static Instruction at(Memory memory, long address) {
    ByteBuffer code = memory.upTo(address, LONGEST_PATTERN);
    int operation = byteAt(code, 0) == OPERAND_SIZE_PREFIX ? 1 : 0;
    if (begins(code, 0, 0x0f, 0x05)) {
      return Instruction.SYSTEM_CALL;
    } else if (byteAt(code, operation) < 0
        || FLAGS_AND_TRAPS.contains(byteAt(code, operation))
        || begins(code, 0, 0x0f, 0x34)) { // sysenter
      return Instruction.UNSAFE_TO_STEP;
    } else if (begins(code, 0, 0xeb, 0xfe)) {
      return Instruction.JUMP_TO_ITSELF;
    }
    return byteAt(code, operation) == LOCK_PREFIX || isExchangeWithMemory(code, operation)
        ? Instruction.ATOMIC_UPDATE
        : Instruction.OTHER;
  }

  private static boolean isExchangeWithMemory(ByteBuffer code, int from) {
    int at = from + ((byteAt(code, from) & 0xf0) == 0x40 ? 1 : 0); // REX
    return (byteAt(code, at) & 0xfe) == 0x86 && (byteAt(code, at + 1) & 0xc0) != 0xc0;
  }

  static boolean isReturn(Memory memory, long address) {
    return begins(memory.upTo(address, 1), 0, 0xc3);
  }

  static boolean isPause(Memory memory, long address) {
    return begins(memory.upTo(address, 2), 0, 0xf3, 0x90);
  }

  static long jumpTarget(Memory memory, long address) {
    ByteBuffer code = memory.upTo(address, 2);
    boolean jumps = byteAt(code, 0) >> 4 == 7 || byteAt(code, 0) == 0xeb;
    return jumps && code.limit() == 2 ? address + 2 + code.get(1) : 0;
  }

  // rdtsc or rdtscp.
  static boolean followsClockRead(Memory memory, long address) {
    ByteBuffer code = memory.upTo(address - 3, 3);
    return begins(code, 1, 0x0f, 0x31) || begins(code, 0, 0x0f, 0x01, 0xf9);
  }

  /** False too where the code ends before the pattern does. */
  static boolean begins(ByteBuffer code, int at, int... pattern) {
    for (int i = 0; i < pattern.length; i++) {
      if (byteAt(code, at + i) != pattern[i]) {
        return false;
      }
    }
    return true;
  }

  /** -1 past the end. */
  static int byteAt(ByteBuffer code, int at) {
    return at < code.limit() ? code.get(at) & 0xff : -1;
  }
}
