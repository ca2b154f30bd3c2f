package org.initwatch.process;

import java.util.List;
import org.initwatch.event.Signals;

/**
 * Where a thread sleeps.
 *
 * @param number -1 outside a system call, as in a page fault
 */
public record SystemCall(long number, Kind kind, List<Long> arguments, long stack, long pc) {
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_LOCK_PI = 6;
  private static final int FUTEX_WAIT_BITSET = 9;
  private static final int FUTEX_LOCK_PI2 = 13;
  private static final int FUTEX_PRIVATE = 128;

  /** The calls that the probes treat specially, whatever their numbers. */
  public enum Kind {
    NONE,
    OTHER,
    FUTEX,
    PAUSE,
    AWAIT_SIGNAL,
    YIELD,
    CLOSE,
    GET_ROBUST_LIST
  }

  /** {@code arguments} are six, or none outside a call. */
  public static SystemCall of(
      Architecture architecture, long number, List<Long> arguments, long stack, long pc) {
    return new SystemCall(
        number, architecture.kindOfCall(number, arguments), List.copyOf(arguments), stack, pc);
  }

  public boolean isFutexWait() {
    return kind == Kind.FUTEX
        && (operation() == FUTEX_WAIT || operation() == FUTEX_WAIT_BITSET || inheritsPriority());
  }

  public boolean isUntimedFutexWait() {
    return isFutexWait() && arguments.get(3) == 0;
  }

  public boolean isTimedFutexWait() {
    return isFutexWait() && !isUntimedFutexWait();
  }

  /** The signals that it waits for in {@code sigwait} or the like; all, if they cannot be read. */
  public long awaitedSignals(Memory memory) {
    return kind == Kind.AWAIT_SIGNAL ? memory.tryWord(arguments.get(0)).orElse(Signals.ALL) : 0;
  }

  public boolean inheritsPriority() {
    return operation() == FUTEX_LOCK_PI || operation() == FUTEX_LOCK_PI2;
  }

  /** As glibc's locks and once flags wait, unlike its joins, semaphores and conditions. */
  public boolean isPlainWait() {
    return operation() == FUTEX_WAIT;
  }

  public boolean isPrivateFutex() {
    return (arguments.get(1) & FUTEX_PRIVATE) != 0;
  }

  public long futexAddress() {
    return arguments.get(0);
  }

  public int expectedValue() {
    return arguments.get(2).intValue();
  }

  private int operation() {
    return arguments.get(1).intValue() & (FUTEX_PRIVATE - 1);
  }
}
