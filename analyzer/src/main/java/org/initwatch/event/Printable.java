package org.initwatch.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Makes text from the watched program safe to show. */
public final class Printable {
  private Printable() {}

  /** Decodes UTF-8; other bytes, controls and direction overrides become {@code \xNN} escapes. */
  public static String of(byte[] bytes, int from, int to) {
    boolean plain = true;
    for (int i = from; i < to && plain; i++) {
      plain = bytes[i] >= 0x20 && bytes[i] != 0x7f;
    }
    if (plain) {
      return new String(bytes, from, to - from, StandardCharsets.ISO_8859_1);
    }
    StringBuilder text = new StringBuilder();
    int at = from;
    while (at < to) {
      int length = Math.min(sequenceLength(bytes[at]), to - at);
      int codePoint = new String(bytes, at, length, UTF_8).codePointAt(0);
      if (isHarmless(codePoint)) {
        text.appendCodePoint(codePoint);
        at += length;
      } else {
        text.append("\\x").append(HexFormat.of().toHexDigits(bytes[at++]));
      }
    }
    return text.toString();
  }

  public static String of(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return of(bytes, 0, bytes.length);
  }

  private static int sequenceLength(byte lead) {
    return Math.max(1, Math.min(4, Integer.numberOfLeadingZeros(~(lead << 24))));
  }

  private static boolean isHarmless(int codePoint) {
    int type = Character.getType(codePoint);
    return type != Character.CONTROL
        && type != Character.FORMAT
        && type != Character.LINE_SEPARATOR
        && type != Character.PARAGRAPH_SEPARATOR
        && (codePoint < 0xfffd || codePoint > 0xffff);
  }
}
