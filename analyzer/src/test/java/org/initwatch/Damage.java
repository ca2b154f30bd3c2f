package org.initwatch;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/** The ways that fuzz tests spoil bytes. */
public final class Damage {
  private static final long[] EDGES = {
    0, 1, -1, 8, -8, 0x7fffffff, 0x80000000L, 0xffffffffL, 1 << 20, Long.MAX_VALUE, Long.MIN_VALUE
  };

  private Damage() {}

  /** A copy with a few flipped bits, extreme numbers or moved stretches, and perhaps cut short. */
  public static byte[] to(byte[] intact, Random random) {
    return to(intact, 0, intact.length, random);
  }

  /** As the other, but within a range. */
  public static byte[] to(byte[] intact, int from, int until, Random random) {
    byte[] bytes = intact.clone();
    ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    for (int wounds = 1 + random.nextInt(6); wounds > 0; wounds--) {
      int at = from + random.nextInt(until - from - 8);
      int length = 1 + random.nextInt(Math.min(300, until - at));
      switch (random.nextInt(5)) {
        case 0 -> bytes[at] = (byte) (bytes[at] ^ (1 << random.nextInt(8)));
        case 1 -> words.putLong(at & ~7, EDGES[random.nextInt(EDGES.length)]);
        case 2 -> words.putInt(at & ~3, (int) EDGES[random.nextInt(EDGES.length)]);
        case 3 -> Arrays.fill(bytes, at, at + length, (byte) random.nextInt(-1, 2));
        default ->
            System.arraycopy(
                intact, from + random.nextInt(until - from - length + 1), bytes, at, length);
      }
    }
    return random.nextInt(8) == 0 ? Arrays.copyOf(bytes, random.nextInt(from, until)) : bytes;
  }
}
