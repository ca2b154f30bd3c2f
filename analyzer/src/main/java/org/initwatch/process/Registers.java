package org.initwatch.process;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A thread's general registers in DWARF's numbering, some of which may be unknown. Immutable. */
public final class Registers {
  /** An architecture's numbers for those that unwinding needs, and how many it has. */
  public record Numbering(int count, int framePointer, int stackPointer, int pc) {}

  private static final int FRAME_BYTES_LIMIT = 1 << 20;

  private final Numbering numbering;
  private final long[] values;
  private long known;

  public Registers(Numbering numbering) {
    this.numbering = numbering;
    this.values = new long[numbering.count];
  }

  public Numbering numbering() {
    return numbering;
  }

  /** These, with every register for which the function gives a value. */
  public Registers withEach(IntFunction<OptionalLong> valueOf) {
    Registers copy = new Registers(numbering);
    for (int register = 0; register < values.length; register++) {
      OptionalLong value = valueOf.apply(register);
      copy.values[register] = value.orElse(values[register]);
      copy.known |= value.isPresent() ? 1L << register : known & (1L << register);
    }
    return copy;
  }

  public Registers withAll(List<Long> all) {
    return withEach(at -> at < all.size() ? OptionalLong.of(all.get(at)) : OptionalLong.empty());
  }

  private Registers with(int register, long value) {
    Registers copy = new Registers(numbering);
    System.arraycopy(values, 0, copy.values, 0, values.length);
    copy.values[register] = value;
    copy.known = known | 1L << register;
    return copy;
  }

  public Registers at(long stack, long pc) {
    return with(numbering.stackPointer, stack).with(numbering.pc, pc);
  }

  /** The same where the stack pointer is only known to be no lower. */
  public Registers above(long stack, long pc) {
    Registers copy = at(stack, pc);
    copy.known &= ~(1L << numbering.stackPointer);
    return copy;
  }

  public boolean isStackExact() {
    return get(numbering.stackPointer).isPresent();
  }

  /** The frame pointer and return address that the frame pointer leads to, with the stack above. */
  public @Nullable Registers throughFrameRecord(Memory memory) {
    long frame = framePointer().orElse(0);
    if (frame < stack() || frame - stack() > FRAME_BYTES_LIMIT) {
      return null;
    }
    return memory
        .tryBytes(frame, 16)
        .map(
            saved ->
                new Registers(numbering)
                    .at(frame + 16, saved.getLong(8))
                    .withFramePointer(saved.getLong(0)))
        .orElse(null);
  }

  public Registers withFramePointer(long value) {
    return with(numbering.framePointer, value);
  }

  public OptionalLong get(int register) {
    return register < values.length && (known >> register & 1) != 0
        ? OptionalLong.of(values[register])
        : OptionalLong.empty();
  }

  public OptionalLong framePointer() {
    return get(numbering.framePointer);
  }

  /** Those that are known. */
  public LongStream values() {
    return IntStream.range(0, values.length)
        .mapToObj(this::get)
        .flatMapToLong(OptionalLong::stream);
  }

  /** In how many registers. */
  public long differencesFrom(Registers other) {
    return IntStream.range(0, values.length).filter(at -> values[at] != other.values[at]).count();
  }

  public long stack() {
    return values[numbering.stackPointer];
  }

  public long pc() {
    return values[numbering.pc];
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Registers registers
        && known == registers.known
        && Arrays.equals(values, registers.values);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }
}
