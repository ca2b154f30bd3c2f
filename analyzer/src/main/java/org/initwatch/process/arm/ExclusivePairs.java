package org.initwatch.process.arm;

import static org.initwatch.process.arm.Instructions.BYTES;

import java.util.OptionalLong;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.jspecify.annotations.Nullable;

/**
 * Follows a thread's steps from an exclusive load to its store. A step makes that store fail, so a
 * loop that swaps a taken lock would never be seen whole. But a store of the value just loaded
 * changes nothing, and leaving it out is the same as its success.
 */
public final class ExclusivePairs {
  private static final int ZERO_OR_STACK = 31;
  private static final int LONGEST_GAP = 16;

  private int load;
  private long address;
  private long loaded;
  private int stepsSinceLoad = LONGEST_GAP;

  /**
   * Call this before every step. Gives the registers that stand in for the step, or null if it has
   * to be made.
   */
  public @Nullable Registers insteadOfStep(Memory code, Registers now) {
    if (stepsSinceLoad++ == 0) {
      loaded = dataOf(load, now);
    }
    int word = Instructions.wordAt(code, now.pc());
    if (!Instructions.isExclusive(word)) {
      return null;
    }
    boolean followsLoad = stepsSinceLoad <= LONGEST_GAP;
    stepsSinceLoad = LONGEST_GAP;
    if (isOfTwoRegisters(word)
        || (Instructions.isExclusiveLoad(word) && (word & 31) == ZERO_OR_STACK)) {
      return null;
    }
    if (Instructions.isExclusiveLoad(word)) {
      load = word;
      address = addressOf(word, now);
      stepsSinceLoad = 0;
      return null;
    }
    boolean changesNothing =
        followsLoad
            && bitsOf(word) == bitsOf(load)
            && addressOf(word, now) == address
            && dataOf(word, now) == loaded;
    return changesNothing && statusOf(word) != ZERO_OR_STACK
        ? now.withEach(each -> each == statusOf(word) ? OptionalLong.of(0) : OptionalLong.empty())
            .at(now.stack(), now.pc() + BYTES)
        : null;
  }

  static boolean followsFailedStore(Memory code, Registers now) {
    int word = Instructions.wordAt(code, now.pc() - BYTES);
    return Instructions.isExclusive(word)
        && !Instructions.isExclusiveLoad(word)
        && now.get(statusOf(word)).orElse(1) != 0;
  }

  private static boolean isOfTwoRegisters(int word) {
    return (word >> 21 & 1) != 0;
  }

  private static int bitsOf(int word) {
    return Byte.SIZE << (word >>> 30);
  }

  private static int statusOf(int store) {
    return store >> 16 & 31;
  }

  private static long addressOf(int word, Registers registers) {
    return registers.get(word >> 5 & 31).orElseThrow();
  }

  private static long dataOf(int word, Registers registers) {
    long value = (word & 31) == ZERO_OR_STACK ? 0 : registers.get(word & 31).orElseThrow();
    return value & (-1L >>> (Long.SIZE - bitsOf(word)));
  }
}
