package org.initwatch.probe;

import java.util.List;
import org.initwatch.elf.FrameRules;

/** A thread's general registers in DWARF's numbering, some of which may be unknown. */
public final class Registers {
  public static final int FRAME_POINTER = 6;
  public static final int STACK_POINTER = 7;
  public static final int PC = 16;

  private final long[] values = new long[FrameRules.COLUMNS];
  private int known;

  public static Registers of(long stack, long pc) {
    return new Registers().set(STACK_POINTER, stack).set(PC, pc);
  }

  public static Registers of(List<Long> values) {
    Registers registers = new Registers();
    for (int i = 0; i < Math.min(values.size(), FrameRules.COLUMNS); i++) {
      registers.set(i, values.get(i));
    }
    return registers;
  }

  public Registers set(int register, long value) {
    values[register] = value;
    known |= 1 << register;
    return this;
  }

  public boolean has(int register) {
    return (known >> register & 1) != 0;
  }

  public long get(int register) {
    return values[register];
  }

  public long stack() {
    return values[STACK_POINTER];
  }

  public long pc() {
    return values[PC];
  }
}
