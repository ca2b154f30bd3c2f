package org.initwatch.runtime.cpython;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.Memory;

/**
 * A locked GIL, which is waited for in a timed wait that repeats for ever. Its structure is the
 * same in every version since 3.7.
 *
 * @param condition the address of its condition variable, by which the shim knows it too
 * @param holder the holder's thread state
 */
record Gil(long condition, long holder) {
  private static final int INTERVAL = 0;
  private static final int HOLDER = 8;
  private static final int LOCKED = 16;
  private static final int CONDITION = 32;
  private static final int CONDITION_BYTES = 48;
  private static final int MUTEX = CONDITION + CONDITION_BYTES;
  private static final int READS = 4;

  /** Each interpreter's, or the one that they share. */
  static List<Gil> allOf(Interpreters python) {
    PyObjects objects = python.objects();
    Stream<Long> addresses =
        objects.layout().has(Field.RUNTIME_GIL)
            ? Stream.of(python.binary().runtime() + objects.layout().of(Field.RUNTIME_GIL))
            : python.all().stream().map(each -> objects.word(each, Field.INTERPRETER_GIL));
    return addresses.distinct().flatMap(at -> at(python.process().memory(), at).stream()).toList();
  }

  /** The one that a futex lies in. Where it lies in a condition variable depends on glibc. */
  static Optional<Gil> around(Memory memory, long futex) {
    return LongStream.range(0, CONDITION_BYTES / Long.BYTES)
        .mapToObj(i -> at(memory, (futex & -Long.BYTES) - i * Long.BYTES - CONDITION))
        .flatMap(Optional::stream)
        .findFirst();
  }

  // Under its mutex a thread may have locked it, and not yet have named itself.
  private static Optional<Gil> at(Memory memory, long address) {
    for (int read = 0; read < READS; read++) {
      ByteBuffer state = memory.tryBytes(address, MUTEX + Integer.BYTES).orElse(null);
      if (state == null || !isLocked(state)) {
        break;
      }
      if (state.getInt(MUTEX) == 0) {
        return Optional.of(new Gil(address + CONDITION, state.getLong(HOLDER)));
      }
    }
    return Optional.empty();
  }

  private static boolean isLocked(ByteBuffer state) {
    long interval = state.getLong(INTERVAL);
    return interval > 0
        && interval < 1L << 40
        && state.getLong(HOLDER) > 1 << 16
        && state.getInt(LOCKED) == 1;
  }

  boolean isAwaitedBy(Wait wait) {
    return wait.state() == Wait.State.EXTERNAL
        && Long.compareUnsigned(wait.address() - condition, CONDITION_BYTES) < 0;
  }

  Wait waitFor(ThreadSample owner) {
    return new Wait(
        Wait.State.BLOCKED, PythonResources.GIL, condition, List.of(owner.tid()), owner.name());
  }
}
