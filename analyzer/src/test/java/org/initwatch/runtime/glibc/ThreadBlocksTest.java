package org.initwatch.runtime.glibc;

import static org.initwatch.runtime.glibc.ThreadBlocks.AARCH64;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.initwatch.process.FakeProcess;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The blocks of x86-64 are in {@link GlibcWaitsTest}. */
class ThreadBlocksTest {
  private static final long BLOCK = FakeProcess.HEAP + 0x2140;

  private final FakeProcess process = new FakeProcess();

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a thread, -32, 224, 0, 77",
    "one that holds a robust mutex, -32, 9000, 272, 77",
    "an empty list of some other kind, 0, 224, 0, 0",
    "a copy of a block, -32, 9000, 9048, 0"
  })
  void onArmABlockIsKnownByWhatPointsIntoIt(
      String what, long lockOffset, long robust, long keys, int tid) {
    process.putInt(BLOCK + 208, 77);
    process.putWord(BLOCK + 224, BLOCK + robust);
    process.putWord(BLOCK + 232, lockOffset);
    process.putWord(BLOCK + 784, BLOCK + keys);

    assertEquals(tid, AARCH64.threadWith(process.memory(), BLOCK), what);
    assertEquals(tid, AARCH64.ownerOf(process.memory(), BLOCK + 208), what);
    assertEquals(tid, AARCH64.ownerOf(process.memory(), BLOCK + 1064), what);
  }
}
