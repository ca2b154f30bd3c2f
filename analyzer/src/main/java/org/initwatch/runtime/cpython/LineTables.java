package org.initwatch.runtime.cpython;

import java.nio.ByteBuffer;

/** Finds an instruction's line in a code object's table, which has had three forms. */
final class LineTables {
  private static final int MARK = 0x80;
  private static final int MORE = 0x40;
  private static final int SAME_LINE = 10;
  private static final int NO_COLUMNS = 13;
  private static final int NO_LINE = 15;

  private LineTables() {}

  /** {@code offset} is in bytes. Zero for an instruction that has no line. */
  static int lineAt(int minor, ByteBuffer table, int firstLine, int offset) {
    int line =
        minor <= 10
            ? inPairs(table, firstLine, offset, minor == 9)
            : inLocations(table, firstLine, offset);
    return Math.max(0, line);
  }

  // A pair is a step in the code and one in lines. 3.9 takes the step in the code first.
  private static int inPairs(ByteBuffer table, int firstLine, int offset, boolean isCodeFirst) {
    int line = firstLine;
    int left = offset;
    for (int at = 0; at + 1 < table.limit(); at += 2) {
      int length = table.get(at) & 0xff;
      if (left < (isCodeFirst ? length : 0)) {
        break;
      }
      left -= length;
      line += !isCodeFirst && table.get(at + 1) == Byte.MIN_VALUE ? 0 : table.get(at + 1);
    }
    return line;
  }

  // An entry begins with a marked byte, which has its form and its length.
  private static int inLocations(ByteBuffer table, int firstLine, int offset) {
    int line = firstLine;
    int left = offset;
    for (int at = 0; at < table.limit(); at++) {
      if ((table.get(at) & MARK) != 0) {
        int form = table.get(at) >> 3 & 15;
        if (form != NO_LINE) {
          line += form >= NO_COLUMNS ? signedAt(table, at + 1) : Math.max(0, form - SAME_LINE);
        }
        left -= 2 * ((table.get(at) & 7) + 1);
        if (left < 0) {
          return form == NO_LINE ? 0 : line;
        }
      }
    }
    return 0;
  }

  private static int signedAt(ByteBuffer table, int start) {
    int number = 0;
    for (int i = 0; i < 5 && start + i < table.limit(); i++) {
      number |= (table.get(start + i) & (MORE - 1)) << (6 * i);
      if ((table.get(start + i) & MORE) == 0) {
        break;
      }
    }
    return (number & 1) == 0 ? number >> 1 : -(number >> 1);
  }
}
