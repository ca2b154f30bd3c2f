package org.initwatch.process;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryTest {
  private static final long END = FakeProcess.STACK_TOP;

  private final FakeProcess process = new FakeProcess();
  private final Memory memory = process.memory();

  @Test
  void whatCannotBeReadIsNotZero() {
    assertEquals(0, memory.word(END - 8));
    assertThrows(UnreadableMemoryException.class, () -> memory.word(END - 4));
    assertEquals(Optional.empty(), memory.tryWord(END));
    assertEquals(4, memory.upTo(END - 4, 100).limit());
  }

  @Test
  void aTextEndsWhereMemoryDoes() {
    process.putInt(END - 4, 0x64636261);
    assertEquals("abcd", memory.text(END - 4, 100));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "xchg with memory, 8707, ATOMIC_UPDATE",
    "xchg of 64 bits, 488707, ATOMIC_UPDATE",
    "lock cmpxchg, f00fb117, ATOMIC_UPDATE",
    "xchg of registers, 87c1, OTHER",
    "a load, 8b07, OTHER",
    "syscall, 0f05, SYSTEM_CALL",
    "pushf, 9c, UNSAFE_TO_STEP",
    "int3, cc, UNSAFE_TO_STEP",
    "int 0x80, cd80, UNSAFE_TO_STEP",
    "nothing that can be read, '', UNSAFE_TO_STEP"
  })
  void anInstructionIsKnownByItsFirstBytes(
      String what, String hex, Architecture.Instruction expected) {
    byte[] code = HexFormat.of().parseHex(hex);
    ByteBuffer region = process.map(0x10000, "r-xp", "");
    region.put(region.limit() - code.length, code);
    assertEquals(
        expected, process.architecture().instructionAt(memory, 0x20000 - code.length), what);
  }
}
