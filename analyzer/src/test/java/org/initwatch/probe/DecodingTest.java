package org.initwatch.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecodingTest {
  private static final long START = 0x7f72ccc2e000L;
  private static final long HANDLE = 0x7f72ccc2f6c0L;

  private final ByteBuffer bytes = ByteBuffer.allocate(16 << 10).order(ByteOrder.LITTLE_ENDIAN);
  private final Memory memory =
      (address, into) -> {
        bytes.get((int) (address - START), into);
        return into.length;
      };

  // The futexes' places and values are as strace showed them.
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a join on glibc 2.36, 0x2d0, 41, 41",
    "a join on glibc 2.43, 0x628, 2, 41",
    "a semaphore in thread-local storage, -0x40, 2, 0",
    "a semaphore further on, 0x1000, 2, 0"
  })
  void aJoinIsKnownByWhereItsFutexLies(String what, long offset, int value, int joined) {
    int block = (int) (HANDLE - START);
    bytes.putLong(block, HANDLE).putLong(block + 16, HANDLE).putInt(block + 720, 41);
    bytes.putInt(block + (int) offset, value);

    assertEquals(joined, ThreadBlocks.ownerOf(memory, HANDLE + offset), what);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "xchg with memory, 8707, true, false",
    "xchg of 64 bits, 488707, true, false",
    "lock cmpxchg, f00fb117, true, false",
    "xchg of registers, 87c1, false, false",
    "a load, 8b07, false, false",
    "pushf, 9c, false, true",
    "int3, cc, false, true",
    "int 0x80, cd80, false, true"
  })
  void anInstructionIsKnownByItsFirstBytes(
      String what, String code, boolean isAtomic, boolean showsStepping) {
    bytes.put(0, HexFormat.of().parseHex(code));

    assertEquals(isAtomic, X86.isAtomicUpdate(memory, START), what);
    assertEquals(showsStepping, X86.showsStepping(memory, START), what);
  }

  @Test
  void timersAreReadWithTheirSignalAndClock() {
    String text =
        """
        ID: 2
        signal: 27/0000000000000000
        notify: signal/tid.4121
        ClockID: -32970
        ID: 1
        signal: 14/00007ffd3c1e9a10
        notify: none/pid.4120
        ClockID: 0
        ID: 0
        signal: 12/0000000000000000
        notify: signal/pid.4120
        ClockID: 1
        """;

    assertEquals(
        List.of(
            new Alarms.Listed(2, 27, true),
            new Alarms.Listed(1, 0, false),
            new Alarms.Listed(0, 12, false)),
        Alarms.parse(text));
  }
}
