package org.initwatch.process.x86;

import static org.initwatch.process.x86.Instructions.begins;
import static org.initwatch.process.x86.Instructions.byteAt;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Memory;

/** Reads the call instruction before a return address. Zero stands for no address. */
final class Calls {
  private static final int DIRECT_BYTES = 5;
  private static final int THROUGH_SLOT_BYTES = 6;
  private static final int LONGEST_INDIRECT = 7;
  private static final int STUB_BYTES = 12;
  private static final int ARGUMENT_BYTES = 24;
  private static final int WRAPPER_BYTES = 96;

  private Calls() {}

  static long slot(Memory memory, long returnAddress) {
    long call = returnAddress - THROUGH_SLOT_BYTES;
    long slot = target(memory.upTo(call, THROUGH_SLOT_BYTES), call, 0, 0xff, 0x15);
    return slot != 0 ? slot : slotOfStub(memory, directTarget(memory, returnAddress));
  }

  static List<Long> reachedSlots(Memory memory, long returnAddress) {
    long called = slot(memory, returnAddress);
    long function = directTarget(memory, returnAddress);
    List<Long> slots = new ArrayList<>(List.of(called));
    ByteBuffer code = memory.upTo(function, called == 0 && function != 0 ? WRAPPER_BYTES : 0);
    for (int at = 0; at < code.limit(); at++) {
      slots.add(slotOfStub(memory, target(code, function, at, 0xe9)));
      slots.add(target(code, function, at, 0xff, 0x25));
    }
    slots.removeIf(slot -> slot == 0);
    return slots;
  }

  static boolean canLeadTo(AddressSpace space, long returnAddress, long function) {
    Memory memory = space.memory();
    long slot = slot(memory, returnAddress);
    if (slot != 0) {
      return memory.tryWord(slot).equals(Optional.of(function));
    }
    long target = directTarget(memory, returnAddress);
    return target == function || (!space.isCode(target) && isIndirect(memory, returnAddress));
  }

  static boolean mayEndAt(AddressSpace space, long address) {
    return space.isCode(directTarget(space.memory(), address))
        || isIndirect(space.memory(), address);
  }

  // mov $number, %edi
  static boolean passesNumber(Memory memory, long returnAddress, long number) {
    ByteBuffer code = memory.upTo(returnAddress - ARGUMENT_BYTES, ARGUMENT_BYTES);
    return IntStream.range(0, code.limit() - DIRECT_BYTES)
        .anyMatch(at -> begins(code, at, 0xbf) && code.getInt(at + 1) == number);
  }

  private static long directTarget(Memory memory, long returnAddress) {
    long call = returnAddress - DIRECT_BYTES;
    return target(memory.upTo(call, DIRECT_BYTES), call, 0, 0xe8);
  }

  private static boolean isIndirect(Memory memory, long returnAddress) {
    ByteBuffer code = memory.upTo(returnAddress - LONGEST_INDIRECT, LONGEST_INDIRECT);
    return IntStream.of(2, 3, 4, 6, 7)
        .map(length -> LONGEST_INDIRECT - length)
        .anyMatch(at -> begins(code, at, 0xff) && (byteAt(code, at + 1) & 0x38) == 0x10);
  }

  private static long slotOfStub(Memory memory, long stub) {
    ByteBuffer jump = memory.upTo(stub, stub == 0 ? 0 : STUB_BYTES);
    int at = begins(jump, 0, 0xf3, 0x0f, 0x1e, 0xfa) ? 4 : 0; // endbr64
    return target(jump, stub, begins(jump, at, 0xf2) ? at + 1 : at, 0xff, 0x25); // bnd
  }

  /** What an instruction with this operation points to, in code that was read from an address. */
  private static long target(ByteBuffer code, long address, int at, int... operation) {
    int end = at + operation.length + Integer.BYTES;
    return end <= code.limit() && begins(code, at, operation)
        ? address + end + code.getInt(end - Integer.BYTES)
        : 0;
  }
}
