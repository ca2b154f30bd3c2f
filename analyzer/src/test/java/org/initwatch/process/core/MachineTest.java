package org.initwatch.process.core;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Threads as the kernel leaves them at a dump. At 8 and 48 are system calls, and at 32 is a 2. */
class MachineTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a futex wait that would start again, 10, 202, -512, 32, 128, 2, futex",
    "a nap, 10, 230, -516, 0, 0, 0, clock_nanosleep",
    "a timed wait that was stopped before, 10, 219, -516, 32, 128, 2, futex",
    "a wait that fails at any stop, 10, 232, -4, 3, 0, 0, epoll_wait",
    "a futex wait that has been woken, 10, 202, 0, 32, 128, 2, running",
    "a write into a full pipe, 10, 1, 100, 3, 0, 200, write",
    "a write that is done, 10, 1, 200, 3, 0, 200, running",
    "a yield, 10, 24, 0, 0, 0, 0, sched_yield",
    "code that computes with such a number, 20, -1, -512, 32, 128, 2, running",
    "a call that a handler has set back, 8, -1, 202, 32, 128, 2, futex",
    "a futex wait that a handler has ended, 10, -1, -4, 32, 128, 2, futex",
    "a call with its number before it that a handler has ended, 50, -1, -4, 3, 0, 0, poll",
    "another call that a handler has ended, 10, -1, -4, 32, 128, 3, null"
  })
  void onX86(
      String what, long pc, long entered, long rax, long rdi, long rsi, long rdx, String call) {
    Registers registers =
        Machine.X86_64
            .architecture
            .newRegisters()
            .withAll(List.of(rax, rdx, 0L, 0L, rsi, rdi))
            .at(0, pc);

    assertEquals(call, nameOf(Machine.X86_64, registers, entered, 0x050f));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a futex wait that would start again, 8, 98, 32, 128, futex",
    "a wait that fails at any stop, 12, 22, -4, 0, epoll_pwait",
    "a poll of nothing, 8, 73, 0, 0, pause",
    "a futex wait that has been woken, 12, 98, 0, 128, running",
    "a yield, 12, 124, 0, 0, sched_yield",
    "code that has made a call before, 20, 98, 32, 128, running"
  })
  void onArm(String what, long pc, long x8, long x0, long x1, String call) {
    Registers registers =
        Machine.AARCH64
            .architecture
            .newRegisters()
            .withAll(List.of(x0, x1, 0L, 0L, 0L, 0L, 0L, 0L, x8))
            .at(0, pc);

    assertEquals(call, nameOf(Machine.AARCH64, registers, -1, 0xd4000001));
  }

  private static String nameOf(
      Machine machine, Registers registers, long entered, int instruction) {
    byte[] content =
        ByteBuffer.allocate(64)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(8, instruction)
            .putInt(32, 2)
            .put(43, (byte) 0xb8)
            .putInt(44, 7)
            .putInt(48, instruction)
            .array();
    Memory memory =
        (address, into) -> {
          byte[] rest = Arrays.copyOfRange(content, (int) address, (int) address + into.length);
          System.arraycopy(rest, 0, into, 0, into.length);
          return into.length;
        };
    SystemCall call = machine.sleepOf(registers, entered, memory);
    return call == null ? "running" : String.valueOf(machine.architecture.nameOf(call));
  }
}
