package org.initwatch.process;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.initwatch.binary.LoadedObject;
import org.jspecify.annotations.Nullable;

/** What the shim publishes of a process as a whole; {@code published.h} defines it. */
public final class ShimTables {
  public static final int INTERVAL_TIMERS = 3;
  static final int TIMER_SLOTS = 32;
  static final int TIMER_BYTES = 48;
  static final int SHARER_SLOTS = 256;
  static final int SHARER_BYTES = 16;

  static final int FORK_CALLS = 64;
  static final int FORK_THREADS = 128;

  private final Memory memory;
  private final long handlers;
  private final long timers;
  private final long sharers;
  private final long pythonFork;
  private final boolean hasShim;

  /**
   * A timer as it was last set.
   *
   * @param slot its place in the table: setitimer's {@code which}, or more for a POSIX timer
   * @param pause from when the setting before ran out to this one; negative if it had not
   */
  public record Timer(
      int slot, long pid, long handle, long setAt, long delay, long interval, long pause) {}

  /** An object, and the first two threads that used it; 0 for none. */
  public record Shared(long address, List<Integer> users) {}

  /** Where a fork of Python was made, innermost first, and the threads that it left behind. */
  public record PythonFork(List<ForkCall> calls, List<LeftThread> leftBehind) {}

  /** A code object, and the offset of an instruction in it. */
  public record ForkCall(long code, long offset) {}

  /** A {@code pthread_t}, and the thread's innermost frame. */
  public record LeftThread(long handle, long frame) {}

  public ShimTables(Memory memory, @Nullable LoadedObject shim) {
    this.memory = memory;
    hasShim = shim != null;
    handlers = shim == null ? 0 : shim.addressOf("initwatch_handlers");
    timers = shim == null ? 0 : shim.addressOf("initwatch_timers");
    sharers = shim == null ? 0 : shim.addressOf("initwatch_sharers");
    pythonFork = shim == null ? 0 : shim.addressOf("initwatch_python_fork");
  }

  /** Whether the shim is there, and so may have handlers of its own. */
  public boolean hasShim() {
    return hasShim;
  }

  /** False without the shim, and with that of the first release. */
  public boolean exist() {
    return timers != 0;
  }

  /** The handler that the program last set for a signal, or 0. */
  public long handlerOf(int signal) {
    return exist() ? memory.word(handlers + 8L * (signal - 1)) : 0;
  }

  /** Those that were set, whether or not they have run out since. */
  public List<Timer> timers() {
    int slots = exist() ? INTERVAL_TIMERS + TIMER_SLOTS : 0;
    ByteBuffer table = memory.bytes(timers, slots * TIMER_BYTES);
    List<Timer> found = new ArrayList<>();
    for (int slot = 0; slot < slots; slot++) {
      found.add(
          new Timer(
              slot,
              table.getLong(),
              table.getLong(),
              table.getLong(),
              table.getLong(),
              table.getLong(),
              table.getLong()));
    }
    found.removeIf(timer -> timer.delay <= 0);
    return found;
  }

  /** The record of the semaphore or condition variable, of this size, around a futex. */
  public Optional<Shared> sharedAround(long futex, int size) {
    ByteBuffer table = memory.bytes(sharers, exist() ? SHARER_SLOTS * SHARER_BYTES : 0);
    for (int at = 0; at < table.limit(); at += SHARER_BYTES) {
      if (Long.compareUnsigned(futex - table.getLong(at), size) < 0) {
        return Optional.of(
            new Shared(table.getLong(at), List.of(table.getInt(at + 8), table.getInt(at + 12))));
      }
    }
    return Optional.empty();
  }

  /** Empty in a process that is no fork of Python. */
  public PythonFork pythonFork() {
    long calls = pythonFork + 2 * Integer.BYTES;
    return pythonFork == 0
        ? new PythonFork(List.of(), List.of())
        : new PythonFork(
            pairs(calls, Math.min(FORK_CALLS, memory.integer(pythonFork)), ForkCall::new),
            pairs(
                calls + 2L * Long.BYTES * FORK_CALLS,
                Math.min(FORK_THREADS, memory.integer(pythonFork + Integer.BYTES)),
                LeftThread::new));
  }

  private <T> List<T> pairs(long address, int count, BiFunction<Long, Long, T> make) {
    ByteBuffer table = memory.bytes(address, Math.max(0, count) * 2 * Long.BYTES);
    List<T> found = new ArrayList<>();
    while (table.hasRemaining()) {
      found.add(make.apply(table.getLong(), table.getLong()));
    }
    return found;
  }
}
