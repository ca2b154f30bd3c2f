package org.initwatch.process.arm;

import java.util.Set;
import org.initwatch.process.Architecture.Instruction;
import org.initwatch.process.Memory;

/** Knows a few instructions by their bits. The encodings are in part C4 of Arm's manual. */
final class Instructions {
  static final int BYTES = 4;

  /** {@code ldp x29, x30, [sp], #16} */
  static final int POP_FRAME_RECORD = 0xa8c17bfd;

  private static final int SYSTEM_CALL = 0xd4000001;
  private static final int JUMP_TO_ITSELF = 0x14000000;

  /** {@code mov x8, #139}, the number of {@code rt_sigreturn} */
  private static final int CHOOSE_SIGRETURN = 0xd2801168;

  /** {@code yield}, {@code wfe}, {@code isb} and {@code sb} */
  private static final Set<Integer> SPIN_HINTS =
      Set.of(0xd503203f, 0xd503205f, 0xd5033fdf, 0xd50330ff);

  private Instructions() {}

  /** Zero, which is no instruction, where none can be read. */
  static int wordAt(Memory memory, long address) {
    return address % BYTES != 0
        ? 0
        : memory.tryBytes(address, BYTES).map(code -> code.getInt(0)).orElse(0);
  }

  static Instruction kindOf(int word) {
    if (isSystemCall(word)) {
      return Instruction.SYSTEM_CALL;
    } else if (word >>> 16 == 0 || word >>> 24 == 0xd4) { // udf; brk, hlt and the like
      return Instruction.UNSAFE_TO_STEP;
    } else if (word == JUMP_TO_ITSELF) {
      return Instruction.JUMP_TO_ITSELF;
    }
    return isExclusive(word) || isCompareAndSwap(word) || isAtomicOperation(word)
        ? Instruction.ATOMIC_UPDATE
        : Instruction.OTHER;
  }

  // Linux ignores the operand of svc.
  private static boolean isSystemCall(int word) {
    return (word & 0xffe0001f) == SYSTEM_CALL;
  }

  // ldxr, stxr, and their forms for pairs, whose space casp shares.
  static boolean isExclusive(int word) {
    return (word & 0x3f800000) == 0x08000000 && !isCompareAndSwap(word);
  }

  static boolean isExclusiveLoad(int word) {
    return isExclusive(word) && (word >> 22 & 1) != 0;
  }

  private static boolean isCompareAndSwap(int word) {
    return (word & 0x3fa07c00) == 0x08a07c00 || (word & 0xbfa07c00) == 0x08207c00;
  }

  // ldadd and its like, and swp; but not ldapr, a plain load that lies among them.
  private static boolean isAtomicOperation(int word) {
    return (word & 0x3f200c00) == 0x38200000 && (word >> 12 & 0xf) <= 8;
  }

  static boolean isSpinHint(int word) {
    return SPIN_HINTS.contains(word);
  }

  // b.cond, cbz and cbnz; b; or tbz and tbnz.
  static long jumpTarget(Memory memory, long address) {
    int word = wordAt(memory, address);
    if (word >>> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) {
      return address + BYTES * signedField(word, 5, 19);
    } else if ((word & 0xfc000000) == JUMP_TO_ITSELF) {
      return address + BYTES * signedField(word, 0, 26);
    }
    return (word & 0x7e000000) == 0x36000000 ? address + BYTES * signedField(word, 5, 14) : 0;
  }

  // mrs of a counter or timer, such as cntvct_el0, or of the cycle counter.
  static boolean readsClock(int word) {
    return (word & 0xfffff000) == 0xd53be000 || (word & 0xffffffe0) == 0xd53b9d00;
  }

  /** The kernel keeps these two instructions as they are, for unwinders to know them by. */
  static boolean returnsFromSignal(Memory memory, long address) {
    return wordAt(memory, address) == CHOOSE_SIGRETURN
        && wordAt(memory, address + BYTES) == SYSTEM_CALL;
  }

  /** The signed number in {@code count} bits, from bit {@code lowest} up. */
  static long signedField(int word, int lowest, int count) {
    return (long) word << (Long.SIZE - lowest - count) >> (Long.SIZE - count);
  }
}
