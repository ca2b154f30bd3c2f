package org.initwatch.process;

import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Under valgrind the kernel runs the tool, which loads the program and keeps its registers.
 *
 * @param places those in VEX's guest state, for DWARF's registers in order
 * @param callNumber the register that has a system call's number
 */
public record Valgrind(String toolSuffix, List<Integer> places, int callNumber, int firstArgument) {
  private static final int SEARCHED_WORDS = 32;

  /** One of the words on the tool's stack points to the state, which has the call's own values. */
  @Nullable Registers programRegisters(Memory memory, SystemCall call, Registers unknown) {
    if (call.arguments().isEmpty()) {
      return null;
    }
    int stateBytes = Collections.max(places) + Long.BYTES;
    return LongStream.range(0, SEARCHED_WORDS)
        .mapToObj(i -> memory.tryWord(call.stack() + Long.BYTES * i))
        .flatMap(word -> word.flatMap(state -> memory.tryBytes(state, stateBytes)).stream())
        .map(state -> places.stream().map(state::getLong).toList())
        .filter(values -> values.get(callNumber) == call.number())
        .filter(values -> values.get(firstArgument).equals(call.arguments().get(0)))
        .map(unknown::withAll)
        .filter(registers -> registers.pc() != 0)
        .findFirst()
        .orElse(null);
  }
}
