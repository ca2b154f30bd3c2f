package org.initwatch.store.queue;

import java.nio.charset.Charset;
import java.util.Arrays;
import org.initwatch.event.Printable;
import org.initwatch.store.MalformedEventException;
import org.initwatch.store.RecentTexts;

/**
 * Reads the values of one binary Wire document. With Chronicle's own reader a log takes twice as
 * long, which is too slow for a million events a second. Tests hold this one to what Chronicle
 * writes.
 */
final class WireCursor {
  // From Chronicle's BinaryWireCode.
  private static final int LENGTH8 = 0x80;
  private static final int LENGTH16 = 0x81;
  private static final int LENGTH32 = 0x82;
  private static final int BYTE_ARRAY = 0x8a;
  private static final int FLOAT32 = 0x90;
  private static final int UINT8 = 0xa1;
  private static final int UINT16 = 0xa2;
  private static final int UINT32 = 0xa3;
  private static final int INT8 = 0xa4;
  private static final int INT16 = 0xa5;
  private static final int INT32 = 0xa6;
  private static final int INT64 = 0xa7;
  private static final int FALSE = 0xb0;
  private static final int TRUE = 0xb1;
  private static final int LONG_NAME = 0xb7;
  private static final int LONG_TEXT = 0xb8;
  private static final int EVENT_NAME = 0xb9;
  private static final int SHORT_NAME = 0xc0;
  private static final int SHORT_TEXT = 0xe0;

  private static final byte SURROGATE_LEAD = (byte) 0xed;

  private final byte[] bytes;
  private int at;
  private int wordStart;
  private int wordEnd;

  WireCursor(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Whether a document, which may be anything, has this name. */
  static boolean isNamed(byte[] document, byte[] name) {
    WireCursor in = new WireCursor(document);
    try {
      in.nextWord();
      return in.wordIs(name);
    } catch (MalformedEventException e) {
      return false;
    }
  }

  boolean isBefore(int end) {
    return at < end;
  }

  /** Reads a name or a text, which then is the current word. */
  void nextWord() {
    int code = code();
    if (code < SHORT_NAME && code != LONG_NAME && code != LONG_TEXT && code != EVENT_NAME) {
      throw new MalformedEventException("a name or text is missing");
    }
    int length =
        code >= SHORT_TEXT
            ? code - SHORT_TEXT
            : code >= SHORT_NAME ? code - SHORT_NAME : stopBits();
    wordStart = at;
    wordEnd = endAfter(length);
    at = wordEnd;
  }

  boolean wordIs(byte[] ascii) {
    if (ascii.length != wordEnd - wordStart) {
      return false;
    }
    for (int i = 0; i < ascii.length; i++) {
      if (bytes[wordStart + i] != ascii[i]) {
        return false;
      }
    }
    return true;
  }

  /** The index of the current word among some, or -1. The search begins at the likeliest. */
  int indexOfWord(byte[][] words, int likeliest) {
    for (int i = 0; i < words.length; i++) {
      int index = likeliest + i < words.length ? likeliest + i : likeliest + i - words.length;
      if (wordIs(words[index])) {
        return index;
      }
    }
    return -1;
  }

  /** The current word, made printable. */
  String word() {
    String text = RecentTexts.of(bytes, wordStart, wordEnd);
    // Chronicle encodes each half of a surrogate pair by itself, which is no UTF-8.
    for (int i = text.indexOf('\\') < 0 ? wordEnd : wordStart; i < wordEnd; i++) {
      if (bytes[i] == SURROGATE_LEAD) {
        return Printable.of(
            new String(bytes, wordStart, wordEnd - wordStart, Charset.forName("CESU-8")));
      }
    }
    return text;
  }

  /** A flag is 0 or 1. */
  long number() {
    int code = code();
    return switch (code) {
      case UINT8 -> code();
      case UINT16 -> unsigned(Short.BYTES);
      case UINT32 -> unsigned(Integer.BYTES);
      case INT8 -> (byte) code();
      case INT16 -> (short) unsigned(Short.BYTES);
      case INT32 -> (int) unsigned(Integer.BYTES);
      case INT64 -> unsigned(Long.BYTES);
      case FLOAT32 -> (long) Float.intBitsToFloat((int) unsigned(Float.BYTES));
      case FALSE, TRUE -> code - FALSE;
      default -> throw new MalformedEventException("a number is missing");
    };
  }

  /** Enters a list or a record, and says where it ends. */
  int enter() {
    return endAfter(
        switch (code()) {
          case LENGTH8 -> code();
          case LENGTH16 -> (int) unsigned(Short.BYTES);
          case LENGTH32 -> (int) unsigned(Integer.BYTES);
          default -> throw new MalformedEventException("a list or record is missing");
        });
  }

  byte[] byteArray() {
    int end = enter();
    if (!isBefore(end) || code() != BYTE_ARRAY) {
      throw new MalformedEventException("bytes are missing");
    }
    byte[] array = Arrays.copyOfRange(bytes, at, end);
    at = end;
    return array;
  }

  void skipValue() {
    int code = code();
    at--;
    if (code <= LENGTH32) {
      at = enter();
    } else if (code == LONG_TEXT || code >= SHORT_TEXT) {
      nextWord();
    } else {
      number();
    }
  }

  private int code() {
    at = endAfter(1);
    return bytes[at - 1] & 0xff;
  }

  private long unsigned(int size) {
    at = endAfter(size);
    long value = 0;
    for (int i = 1; i <= size; i++) {
      value = value << Byte.SIZE | (bytes[at - i] & 0xff);
    }
    return value;
  }

  // Seven bits a byte, lowest first; the top bit says that more follow.
  private int stopBits() {
    int value = 0;
    for (int shift = 0; shift < Integer.SIZE; shift += 7) {
      byte part = (byte) code();
      value |= (part & 0x7f) << shift;
      if (part >= 0) {
        return value;
      }
    }
    return -1;
  }

  private int endAfter(int length) {
    if (length < 0 || length > bytes.length - at) {
      throw new MalformedEventException("a value does not fit its document");
    }
    return at + length;
  }
}
