package org.initwatch.process.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.initwatch.event.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CoreFileTest {
  private static final int PAGE = 4096;

  @TempDir Path folder;

  /** Segment i is at page i + 1, and has the number i as its only dumped word. */
  private static ByteBuffer coreWith(int segments) {
    int data = 64 + 56 * segments;
    ByteBuffer core = ByteBuffer.allocate(data + 8 * segments).order(ByteOrder.LITTLE_ENDIAN);
    core.putInt(0, 0x464c457f).put(4, (byte) 2).putShort(16, (short) 4).putShort(18, (short) 62);
    core.putLong(32, 64).putShort(56, (short) Math.min(segments, 0xffff)).position(64);
    for (int i = 0; i < segments; i++) {
      core.putInt(1).putInt(6).putLong(data + 8L * i).putLong(PAGE * (i + 1L)).putLong(0);
      core.putLong(8).putLong(PAGE).putLong(1).putLong(data + 8 * i, i);
    }
    return core;
  }

  private CoreFile open(ByteBuffer core, int lessBytes) throws IOException {
    byte[] content = new byte[core.capacity() - lessBytes];
    core.get(0, content);
    return CoreFile.open(Files.write(folder.resolve("core"), content));
  }

  @Test
  void moreSegmentsThanTheHeaderCanCountAreAllRead() throws IOException {
    try (CoreFile core = open(coreWith(70_000), 0)) {
      assertEquals(70_000, core.loads().size());
      assertEquals(69_999, core.word(70_000L * PAGE));
      assertEquals(Optional.empty(), core.fault());
    }
  }

  @Test
  void whatWasLeftOutOrCutOffHasNoValue() throws IOException {
    try (CoreFile core = open(coreWith(3), 4)) {
      assertEquals(Optional.of(1L), core.tryWord(2 * PAGE));
      assertEquals(Optional.empty(), core.tryWord(2 * PAGE + 8));
      assertFalse(core.wasDumped(2 * PAGE + 8));
      assertEquals(Optional.empty(), core.tryWord(3 * PAGE));
      assertTrue(core.wasDumped(3 * PAGE));
      assertTrue(core.fault().orElseThrow().contains("it has 252 of its 256 bytes"));
    }
  }

  @Test
  void anotherProcessorsCoreIsRefused() {
    Failure failure =
        assertThrows(Failure.class, () -> open(coreWith(1).putShort(18, (short) 21), 0));

    assertTrue(
        failure.getMessage().endsWith("is not 64-bit x86-64 or aarch64"), failure.getMessage());
  }
}
