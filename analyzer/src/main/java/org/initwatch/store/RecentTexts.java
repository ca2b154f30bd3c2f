package org.initwatch.store;

import java.util.Arrays;
import org.initwatch.event.Printable;

/** Decodes stored texts. Every process repeats the same paths, so recent ones are shared. */
public final class RecentTexts {
  private static final int SLOTS = 1 << 13;
  private static final int LENGTH_LIMIT = 512;
  private static final int HASHED_BYTES = 24;

  /** Threads may race on it, since an entry never changes. */
  private static final Known[] KNOWN = new Known[SLOTS];

  @SuppressWarnings("ArrayRecordComponent")
  private record Known(byte[] bytes, String text) {}

  private RecentTexts() {}

  public static String of(byte[] bytes, int from, int to) {
    // Paths differ at their ends.
    int hash = to - from;
    for (int i = Math.max(from, to - HASHED_BYTES); i < to; i++) {
      hash = 31 * hash + bytes[i];
    }
    int slot = ((hash * 0x9e3779b9) >>> 16) % SLOTS;
    Known known = KNOWN[slot];
    if (known != null && Arrays.equals(known.bytes, 0, known.bytes.length, bytes, from, to)) {
      return known.text;
    }
    String text = Printable.of(bytes, from, to);
    if (to - from <= LENGTH_LIMIT) {
      KNOWN[slot] = new Known(Arrays.copyOfRange(bytes, from, to), text);
    }
    return text;
  }
}
