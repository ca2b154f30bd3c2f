package org.initwatch.binary;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * How to find a function's caller at one address, from {@code .eh_frame}.
 *
 * <p>libdw can do this too, but hangs must be named on machines that lack it.
 */
public final class FrameRules {
  /** Enough for the general registers and the return address, in DWARF's numbering. */
  static final int COLUMNS = 33;

  private static final int INDEX_ENCODING = 0x3b;
  private static final int STEP_LIMIT = 100_000;

  /** Where a value is. The offset is from the frame's base, or from {@code register}. */
  public record Rule(Kind kind, int register, long offset) {}

  /** The rules of DWARF that compilers and glibc's signal frames use. */
  public enum Kind {
    SAME,
    UNDEFINED,
    AT_BASE,
    REGISTER_PLUS,
    AT_REGISTER_PLUS
  }

  private static final Rule UNKNOWN = new Rule(Kind.UNDEFINED, 0, 0);

  private Rule[] rules = new Rule[COLUMNS + 1];
  private Rule[] initial = rules;
  private long functionStart;
  private long functionBytes;
  private int returnColumn;
  private boolean signalFrame;
  private long codeFactor;
  private long dataFactor;
  private int pointerEncoding;
  private boolean hasAugmentationData;

  private FrameRules() {
    Arrays.fill(rules, new Rule(Kind.SAME, 0, 0));
  }

  /** Null where the file has no rules. */
  public static @Nullable FrameRules at(ElfFile elf, long address) {
    long entry = findEntry(elf, address);
    if (entry == 0) {
      return null;
    }
    FrameRules frame = new FrameRules();
    DwarfCursor cursor = new DwarfCursor(elf, entry);
    long end = cursor.u32() + cursor.offset;
    frame.readCommonEntry(new DwarfCursor(elf, cursor.address() - cursor.u32()));
    frame.functionStart = cursor.pointer(frame.pointerEncoding);
    frame.functionBytes = cursor.pointer(frame.pointerEncoding & 0x0f);
    if (Long.compareUnsigned(address - frame.functionStart, frame.functionBytes) >= 0) {
      return null;
    }
    long skipped = frame.hasAugmentationData ? cursor.unsigned() : 0;
    cursor.offset += skipped;
    frame.run(cursor, end, address - frame.functionStart);
    return frame;
  }

  /** The frame's base: the caller's stack pointer. */
  public Rule base() {
    return rules[COLUMNS];
  }

  public Rule register(int column) {
    return rules[column];
  }

  /** The register that has the return address in the caller. */
  public int returnColumn() {
    return returnColumn;
  }

  public long functionStart() {
    return functionStart;
  }

  public long functionEnd() {
    return functionStart + functionBytes;
  }

  /** Whether the "caller" was interrupted, so that its address is not a return address. */
  public boolean isSignalFrame() {
    return signalFrame;
  }

  private static long findEntry(ElfFile elf, long address) {
    long index = elf.frameIndex();
    DwarfCursor cursor = new DwarfCursor(elf, index);
    if (index == 0 || cursor.u8() != 1) {
      return 0;
    }
    int startEncoding = cursor.u8();
    int countEncoding = cursor.u8();
    if (cursor.u8() != INDEX_ENCODING) {
      return 0;
    }
    cursor.pointer(startEncoding);
    long entry = 0;
    for (long low = 0, high = (cursor.pointer(countEncoding) & 0xfffffff) - 1; low <= high; ) {
      long middle = (low + high) / 2;
      if (index + (int) elf.bytes().u32(cursor.offset + 8 * middle) <= address) {
        entry = index + (int) elf.bytes().u32(cursor.offset + 8 * middle + 4);
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return entry;
  }

  private void readCommonEntry(DwarfCursor cursor) {
    long end = cursor.u32() + cursor.offset;
    cursor.offset += 5; // Its id and version.
    StringBuilder augmentation = new StringBuilder();
    for (int letter = cursor.u8();
        letter != 0 && augmentation.length() < 16;
        letter = cursor.u8()) {
      augmentation.append((char) letter);
    }
    codeFactor = cursor.unsigned();
    dataFactor = cursor.signed();
    returnColumn = (int) Math.min(cursor.unsigned() & 0xff, COLUMNS - 1);
    hasAugmentationData = augmentation.indexOf("z") == 0;
    long afterData = (hasAugmentationData ? cursor.unsigned() : 0) + cursor.offset;
    for (int i = 0; i < augmentation.length(); i++) {
      switch (augmentation.charAt(i)) {
        case 'R' -> pointerEncoding = cursor.u8();
        case 'P' -> cursor.pointer(cursor.u8());
        case 'L' -> cursor.u8();
        case 'S' -> signalFrame = true;
        default -> {}
      }
    }
    cursor.offset = afterData;
    run(cursor, end, Long.MAX_VALUE);
    initial = rules.clone();
  }

  // The numbers are DW_CFA codes: DWARF 5, section 7.24.
  private void run(DwarfCursor cursor, long end, long target) {
    Deque<Rule[]> remembered = new ArrayDeque<>();
    long location = 0;
    for (int steps = 0; cursor.isBefore(end) && location <= target && steps < STEP_LIMIT; steps++) {
      int code = cursor.u8();
      int operand = code & 0x3f;
      switch (code >= 0x40 ? code & 0xc0 : code) {
        case 0x40 -> location += operand * codeFactor;
        case 0x80 -> set(operand, new Rule(Kind.AT_BASE, 0, cursor.unsigned() * dataFactor));
        case 0xc0 -> restore(operand);
        case 0x02 -> location += cursor.u8() * codeFactor;
        case 0x03 -> location += cursor.u16() * codeFactor;
        case 0x04 -> location += cursor.u32() * codeFactor;
        case 0x05 ->
            set(cursor.unsigned(), new Rule(Kind.AT_BASE, 0, cursor.unsigned() * dataFactor));
        case 0x06 -> restore(cursor.unsigned());
        case 0x07 -> set(cursor.unsigned(), UNKNOWN);
        case 0x08 -> set(cursor.unsigned(), new Rule(Kind.SAME, 0, 0));
        case 0x09 -> set(cursor.unsigned(), relative(cursor.unsigned(), 0));
        case 0x0a -> remembered.push(rules.clone());
        case 0x0b -> rules = remembered.isEmpty() ? rules : remembered.pop();
        case 0x0c -> rules[COLUMNS] = relative(cursor.unsigned(), cursor.unsigned());
        case 0x0d -> rules[COLUMNS] = relative(cursor.unsigned(), base().offset);
        case 0x0e -> rules[COLUMNS] = relative(base().register, cursor.unsigned());
        case 0x0f -> rules[COLUMNS] = expression(cursor, false);
        case 0x10 -> set(cursor.unsigned(), expression(cursor, true));
        case 0x11 ->
            set(cursor.unsigned(), new Rule(Kind.AT_BASE, 0, cursor.signed() * dataFactor));
        case 0x12 -> rules[COLUMNS] = relative(cursor.unsigned(), cursor.signed() * dataFactor);
        case 0x13 -> rules[COLUMNS] = relative(base().register, cursor.signed() * dataFactor);
        case 0x16 -> set(cursor.unsigned(), expression(cursor, false));
        case 0x2e -> cursor.unsigned();
        case 0x00 -> {}
        // Arm signs its return address from here on, or stops to. Stripping does for both.
        case 0x2c, 0x2d -> {}
        default -> {
          rules[COLUMNS] = UNKNOWN;
          return;
        }
      }
    }
  }

  private static Rule relative(long register, long offset) {
    return register >= 0 && register < COLUMNS
        ? new Rule(Kind.REGISTER_PLUS, (int) register, offset)
        : UNKNOWN;
  }

  // Only "register + offset", read from or not; signal frames and realigned stacks need no more.
  private static Rule expression(DwarfCursor cursor, boolean givesAddress) {
    long end = cursor.unsigned() + cursor.offset;
    Rule sum = relative(cursor.u8() - 0x70, cursor.signed());
    boolean reads = cursor.offset == end - 1 && cursor.u8() == 0x06;
    boolean understood =
        cursor.offset == end && sum.kind != Kind.UNDEFINED && !(reads && givesAddress);
    cursor.offset = end;
    if (!understood) {
      return UNKNOWN;
    }
    return reads || givesAddress ? new Rule(Kind.AT_REGISTER_PLUS, sum.register, sum.offset) : sum;
  }

  private void set(long column, Rule rule) {
    if (column >= 0 && column < COLUMNS) {
      rules[(int) column] = rule;
    }
  }

  private void restore(long column) {
    if (column >= 0 && column < COLUMNS) {
      rules[(int) column] = initial[(int) column];
    }
  }
}
