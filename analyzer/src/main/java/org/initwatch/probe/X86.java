package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** What the probe knows about x86-64: system call numbers and a few instructions. */
final class X86 {
  static final int CLOSE = 3;
  static final int GET_ROBUST_LIST = 274;
  static final int SCHED_YIELD = 24;
  static final int PAUSE = 34;
  static final int RT_SIGSUSPEND = 130;
  static final int RT_SIGTIMEDWAIT = 128;
  static final int FUTEX = 202;

  /** pushf, popf, int3, int and int1. */
  private static final Set<Integer> FLAGS_AND_TRAPS = Set.of(0x9c, 0x9d, 0xcc, 0xcd, 0xf1);

  private static final int SYSENTER = 0x340f;
  private static final int ARGUMENT_BYTES = 24;
  private static final int WRAPPER_BYTES = 96;

  private static final Map<Long, String> SLEEPS =
      Map.ofEntries(
          Map.entry(0L, "read"),
          Map.entry(1L, "write"),
          Map.entry(7L, "poll"),
          Map.entry(16L, "ioctl"),
          Map.entry(23L, "select"),
          Map.entry(34L, "pause"),
          Map.entry(35L, "nanosleep"),
          Map.entry(43L, "accept"),
          Map.entry(45L, "recvfrom"),
          Map.entry(47L, "recvmsg"),
          Map.entry(61L, "wait4"),
          Map.entry(72L, "fcntl"),
          Map.entry(73L, "flock"),
          Map.entry(128L, "sigtimedwait"),
          Map.entry(130L, "sigsuspend"),
          Map.entry(202L, "futex"),
          Map.entry(230L, "clock_nanosleep"),
          Map.entry(232L, "epoll_wait"),
          Map.entry(247L, "waitid"),
          Map.entry(257L, "openat"),
          Map.entry(270L, "pselect"),
          Map.entry(271L, "ppoll"),
          Map.entry(281L, "epoll_pwait"),
          Map.entry(288L, "accept4"));

  private X86() {}

  static String systemCallName(long number) {
    return SLEEPS.getOrDefault(number, number < 0 ? "the kernel" : "system call " + number);
  }

  /** Any call but close, which has released its descriptor even when it says EINTR. */
  static boolean failsWhenStopped(long systemCall) {
    return systemCall >= 0 && systemCall != CLOSE;
  }

  static boolean isSystemCall(Memory memory, long address) {
    return memory.bytes(address, 2).getShort(0) == 0x050f;
  }

  /** Whether the program could tell from this instruction that it is being stepped, or be hurt. */
  static boolean showsStepping(Memory memory, long address) {
    ByteBuffer code = memory.bytes(address, 2);
    int operation = code.get(code.get(0) == 0x66 ? 1 : 0) & 0xff;
    return FLAGS_AND_TRAPS.contains(operation) || code.getShort(0) == SYSENTER;
  }

  /** Whether the instruction has a lock prefix, or is an {@code xchg} with memory. */
  static boolean isAtomicUpdate(Memory memory, long address) {
    ByteBuffer code = memory.bytes(address, 5);
    int at = code.get(0) == 0x66 ? 1 : 0;
    if (code.get(at) == (byte) 0xf0) {
      return true;
    }
    at += (code.get(at) & 0xf0) == 0x40 ? 1 : 0; // REX
    return (code.get(at) & 0xfe) == 0x86 && (code.get(at + 1) & 0xc0) != 0xc0;
  }

  static boolean isReturn(Memory memory, long address) {
    return memory.bytes(address, 1).get(0) == (byte) 0xc3;
  }

  static boolean isJumpToItself(Memory memory, long address) {
    return memory.bytes(address, 2).getShort(0) == (short) 0xfeeb;
  }

  /** Whether a thread stopped here has just run, or is about to run, {@code pause}. */
  static boolean isAtPause(Memory memory, long address) {
    ByteBuffer code = memory.bytes(address - 2, 4);
    return code.getShort(0) == (short) 0x90f3 || code.getShort(2) == (short) 0x90f3;
  }

  /** Whether the instruction before an address read the time stamp counter. */
  static boolean followsClockRead(Memory memory, long address) {
    ByteBuffer code = memory.bytes(address - 3, 3);
    return code.getShort(1) == 0x310f || (code.getShort(0) == 0x010f && code.get(2) == (byte) 0xf9);
  }

  /** The target of the direct call that returns to an address, or 0. */
  static long directTarget(Memory memory, long returnAddress) {
    ByteBuffer code = memory.bytes(returnAddress - 5, 5);
    return code.get(0) == (byte) 0xe8 ? returnAddress + code.getInt(1) : 0;
  }

  /** Whether the code just before a call makes this small number its first argument. */
  static boolean passesNumber(Memory memory, long returnAddress, int number) {
    ByteBuffer code = memory.bytes(returnAddress - ARGUMENT_BYTES, ARGUMENT_BYTES);
    return IntStream.range(0, ARGUMENT_BYTES - 5)
        .anyMatch(at -> code.get(at) == (byte) 0xbf && code.getInt(at + 1) == number);
  }

  static boolean followsIndirectCall(Memory memory, long returnAddress) {
    ByteBuffer code = memory.bytes(returnAddress - 7, 8);
    for (int length : new int[] {2, 3, 4, 6, 7}) {
      if (code.get(7 - length) == (byte) 0xff && (code.get(8 - length) & 0x38) == 0x10) {
        return true;
      }
    }
    return false;
  }

  /** The slot of the global offset table that the call before an address goes through, or 0. */
  static long calledSlot(Memory memory, long returnAddress) {
    ByteBuffer call = memory.bytes(returnAddress - 6, 6);
    if (call.getShort(0) == 0x15ff) {
      return returnAddress + call.getInt(2);
    }
    return slotOfStub(memory, directTarget(memory, returnAddress));
  }

  /**
   * That slot, or those that a small function called there may jump through instead of returning.
   */
  static List<Long> reachedSlots(Memory memory, long returnAddress) {
    long called = calledSlot(memory, returnAddress);
    long function = directTarget(memory, returnAddress);
    List<Long> slots = new ArrayList<>(List.of(called));
    ByteBuffer code = memory.bytes(function, called == 0 && function != 0 ? WRAPPER_BYTES : 0);
    for (int at = 0; at + 6 <= code.limit(); at++) {
      if (code.get(at) == (byte) 0xe9) {
        slots.add(slotOfStub(memory, function + at + 5 + code.getInt(at + 1)));
      } else if (code.getShort(at) == 0x25ff) {
        slots.add(function + at + 6 + code.getInt(at + 2));
      }
    }
    slots.removeIf(slot -> slot == 0);
    return slots;
  }

  private static long slotOfStub(Memory memory, long stub) {
    ByteBuffer jump = memory.bytes(stub, 12);
    int at = jump.getInt(0) == 0xfa1e0ff3 ? 4 : 0; // endbr64
    at += jump.get(at) == (byte) 0xf2 ? 1 : 0; // bnd
    return stub != 0 && jump.getShort(at) == 0x25ff ? stub + at + 6 + jump.getInt(at + 2) : 0;
  }
}
