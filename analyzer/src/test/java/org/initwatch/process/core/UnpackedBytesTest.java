package org.initwatch.process.core;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnpackedBytesTest {
  private static final int PART = 300_000;

  private final byte[] content = new byte[10 * PART];
  private Path file;

  @BeforeEach
  void pack(@TempDir Path folder) throws IOException {
    new Random(1).nextBytes(content);
    Arrays.fill(content, 2 * PART, 3 * PART, (byte) 0);
    Arrays.fill(content, 9 * PART, 10 * PART, (byte) 0);
    file = folder.resolve("core.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(content);
    }
  }

  private CoreBytes withOddPartsLeftOut() throws IOException {
    CoreBytes bytes = new UnpackedBytes(file, Compression.GZIP);
    for (int part = 1; part < 10; part += 2) {
      bytes.expectNoReads((long) part * PART, PART);
    }
    assertEquals(content.length, bytes.length(content.length));
    return bytes;
  }

  private void assertReads(CoreBytes bytes, int offset, int length) throws IOException {
    ByteBuffer read = ByteBuffer.allocate(length);
    bytes.read(offset, read);
    assertEquals(
        ByteBuffer.wrap(content, offset, Math.min(length, content.length - offset)), read.flip());
  }

  @Test
  void anyStretchReadsAsItWasInAnyOrder() throws IOException {
    for (int seed = 0; seed < 10; seed++) {
      Random random = new Random(seed);
      try (CoreBytes bytes = withOddPartsLeftOut()) {
        for (int i = 0; i < 50; i++) {
          assertReads(bytes, random.nextInt(content.length), random.nextInt(PART));
        }
        assertEquals("", bytes.damage());
      }
    }
  }

  @Test
  void onlyAPartThatWasLeftOutNeedsTheFileAgainAndThatOnce() throws IOException {
    try (CoreBytes bytes = withOddPartsLeftOut()) {
      assertReads(bytes, PART + PART / 2, 8);
      Files.delete(file);

      assertReads(bytes, 0, 3 * PART);
      assertThrows(NoSuchFileException.class, () -> assertReads(bytes, 3 * PART, PART));
    }
  }

  @Test
  void aCutStreamIsShortAndASpoiltOneSaysSo() throws IOException {
    byte[] packed = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(packed, PART));
    try (CoreBytes cut = new UnpackedBytes(file, Compression.GZIP)) {
      assertTrue(cut.length(content.length) < PART);
      assertReads(cut, PART - 1000, 100);
      assertEquals("", cut.damage());
    }
    packed[PART] ^= 1;
    Files.write(file, packed);
    try (CoreBytes spoilt = new UnpackedBytes(file, Compression.GZIP)) {
      assertEquals(content.length, spoilt.length(content.length));
      assertNotEquals("", spoilt.damage());
    }
  }
}
