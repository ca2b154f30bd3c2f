package org.initwatch.runtime.hotspot;

/** Reads HotSpot's UNSIGNED5 coding, used for line tables, field tables and inlining records. */
final class PackedInts {
  private static final int FIRST_CONTINUING_BYTE = 192;

  private final byte[] bytes;
  private final int bias;
  private int position;

  PackedInts(byte[] bytes, int release) {
    this.bytes = bytes;
    // Since JDK 20 the coding avoids the zero byte.
    this.bias = release >= 20 ? 1 : 0;
  }

  boolean hasMore() {
    return position < bytes.length;
  }

  /** Zero past the end. */
  int nextByte() {
    return hasMore() ? bytes[position++] & 0xff : 0;
  }

  int next() {
    int sum = 0;
    for (int i = 0; i < 5; i++) {
      int digit = nextByte();
      sum += (digit - bias) << (6 * i);
      if (digit < FIRST_CONTINUING_BYTE) {
        break;
      }
    }
    return sum;
  }

  int nextSigned() {
    int coded = next();
    return (coded >>> 1) ^ -(coded & 1);
  }
}
