package org.initwatch.process.arm;

import static org.initwatch.process.arm.Instructions.BYTES;
import static org.initwatch.process.arm.Instructions.signedField;
import static org.initwatch.process.arm.Instructions.wordAt;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.initwatch.process.Memory;

/** Reads the call instruction before a return address. Zero stands for no address. */
final class Calls {
  private static final int BRANCH = 0x14000000;
  private static final int BRANCH_WITH_LINK = 0x94000000;
  private static final int LANDING_PAD = 0xd503245f;

  /** How far the instructions that prepare a call may have been moved ahead of it. */
  private static final int PREPARING_INSTRUCTIONS = 10;

  private static final int STUB_INSTRUCTIONS = 5;
  private static final int WRAPPER_BYTES = 24 * BYTES;

  private Calls() {}

  static boolean isCall(int word) {
    return (word & 0xfc000000) == BRANCH_WITH_LINK || isIndirectCall(word);
  }

  // blr, and its forms that authenticate the pointer.
  static boolean isIndirectCall(int word) {
    return (word & 0xfefff000) == 0xd63f0000;
  }

  static long slot(Memory memory, long returnAddress) {
    long call = returnAddress - BYTES;
    int word = wordAt(memory, call);
    return isIndirectCall(word)
        ? slotLoadedInto(memory, call, word >> 5 & 31)
        : slotOfStub(memory, target(word, call, BRANCH_WITH_LINK));
  }

  static long directTarget(Memory memory, long returnAddress) {
    long call = returnAddress - BYTES;
    return target(wordAt(memory, call), call, BRANCH_WITH_LINK);
  }

  static List<Long> reachedSlots(Memory memory, long returnAddress) {
    long called = slot(memory, returnAddress);
    long function = called == 0 ? directTarget(memory, returnAddress) : 0;
    return LongStream.concat(
            LongStream.of(called),
            jumpsIn(memory, function, function == 0 ? 0 : WRAPPER_BYTES)
                .map(target -> slotOfStub(memory, target)))
        .filter(slot -> slot != 0)
        .boxed()
        .toList();
  }

  /** Where the jumps in some code lead that leave it. */
  static LongStream jumpsIn(Memory memory, long start, int bytes) {
    ByteBuffer code = memory.upTo(start, bytes);
    return offsetsIn(code)
        .mapToLong(at -> target(code.getInt(at), start + at, BRANCH))
        .filter(target -> target != 0 && Long.compareUnsigned(target - start, bytes) >= 0);
  }

  /** The return addresses of the calls in some code. */
  static LongStream returnAddressesIn(Memory memory, long start, int bytes) {
    ByteBuffer code = memory.upTo(start, bytes);
    return offsetsIn(code)
        .filter(at -> isCall(code.getInt(at)))
        .mapToLong(at -> start + at + BYTES);
  }

  // mov w0 or x0, #number
  static boolean passesNumber(Memory memory, long returnAddress, long number) {
    return IntStream.rangeClosed(2, PREPARING_INSTRUCTIONS)
        .map(back -> wordAt(memory, returnAddress - (long) BYTES * back))
        .anyMatch(word -> (word & 0x7fffffff) == (0x52800000 | number << 5));
  }

  // A stub loads x17 from its slot. A landing pad may come before, and authentication after.
  static long slotOfStub(Memory memory, long stub) {
    long start = wordAt(memory, stub) == LANDING_PAD ? stub + BYTES : stub;
    int load = wordAt(memory, start + BYTES);
    long page = pageOf(wordAt(memory, start), start, 16);
    return stub != 0 && page != 0 && isLoadInto(load, 17) ? page + offsetOfLoad(load) : 0;
  }

  static boolean isInStub(Memory memory, long address) {
    return IntStream.range(0, STUB_INSTRUCTIONS)
        .anyMatch(back -> slotOfStub(memory, address - (long) BYTES * back) != 0);
  }

  // Code that is built with -fno-plt has a stub's instructions before each call.
  private static long slotLoadedInto(Memory memory, long call, int register) {
    int load = 0;
    for (long at = call - BYTES; at >= call - (long) BYTES * PREPARING_INSTRUCTIONS; at -= BYTES) {
      int word = wordAt(memory, at);
      int wanted = load == 0 ? register : load >> 5 & 31;
      if (isCall(word) || ((word & 31) == wanted && load == 0 && !isLoadInto(word, wanted))) {
        return 0;
      } else if ((word & 31) == wanted && load == 0) {
        load = word;
      } else if ((word & 31) == wanted) {
        long page = pageOf(word, at, wanted);
        return page == 0 ? 0 : page + offsetOfLoad(load);
      }
    }
    return 0;
  }

  // adrp counts in 4 KiB, whatever the size of the kernel's pages.
  private static long pageOf(int word, long address, int register) {
    return (word & 0x9f00001f) == (0x90000000 | register)
        ? (address & -4096) + ((signedField(word, 5, 19) << 2 | (word >> 29 & 3)) << 12)
        : 0;
  }

  private static boolean isLoadInto(int word, int register) {
    return (word & 0xffc0001f) == (0xf9400000 | register);
  }

  private static long offsetOfLoad(int word) {
    return (long) Long.BYTES * (word >> 10 & 0xfff);
  }

  private static long target(int word, long address, int operation) {
    return (word & 0xfc000000) == operation ? address + BYTES * signedField(word, 0, 26) : 0;
  }

  private static IntStream offsetsIn(ByteBuffer code) {
    return IntStream.range(0, code.limit() / BYTES).map(index -> index * BYTES);
  }
}
