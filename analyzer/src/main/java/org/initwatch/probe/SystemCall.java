package org.initwatch.probe;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A line of {@code /proc/PID/task/TID/syscall}: where a thread sleeps.
 *
 * @param number -1 outside a system call
 */
public record SystemCall(long number, List<Long> arguments, long stack, long pc) {
  private static final int FUTEX_WAIT = 0;
  private static final int FUTEX_LOCK_PI = 6;
  private static final int FUTEX_WAIT_BITSET = 9;
  private static final int FUTEX_LOCK_PI2 = 13;
  private static final int FUTEX_PRIVATE = 128;

  /** Null for a running thread, and for any text that is no such line. */
  public static @Nullable SystemCall parse(String line) {
    String[] words = line.strip().split(" ", -1);
    if (words.length != 3 && words.length != 9) {
      return null;
    }
    try {
      List<Long> values = new ArrayList<>();
      for (int i = 1; i < words.length; i++) {
        values.add(
            Long.parseUnsignedLong(words[i].startsWith("0x") ? words[i].substring(2) : "", 16));
      }
      int count = values.size() - 2;
      return new SystemCall(
          count == 0 ? -1 : Long.parseLong(words[0]),
          List.copyOf(values.subList(0, count)),
          values.get(count),
          values.get(count + 1));
    } catch (NumberFormatException e) {
      return null;
    }
  }

  public boolean isFutexWait() {
    return number == X86.FUTEX
        && (operation() == FUTEX_WAIT || operation() == FUTEX_WAIT_BITSET || inheritsPriority());
  }

  public boolean isUntimedFutexWait() {
    return isFutexWait() && arguments.get(3) == 0;
  }

  boolean isTimedFutexWait() {
    return isFutexWait() && !isUntimedFutexWait();
  }

  boolean isPause() {
    return number == X86.PAUSE || number == X86.RT_SIGSUSPEND;
  }

  /** The signals that it waits for in {@code sigwait} or the like, as a mask. */
  long awaitedSignals(Memory memory) {
    return number == X86.RT_SIGTIMEDWAIT ? memory.word(arguments.get(0)) : 0;
  }

  boolean inheritsPriority() {
    return operation() == FUTEX_LOCK_PI || operation() == FUTEX_LOCK_PI2;
  }

  /** As glibc's locks and once flags wait, unlike its joins, semaphores and conditions. */
  boolean isPlainWait() {
    return operation() == FUTEX_WAIT;
  }

  boolean isPrivateFutex() {
    return (arguments.get(1) & FUTEX_PRIVATE) != 0;
  }

  public long futexAddress() {
    return arguments.get(0);
  }

  int expectedValue() {
    return arguments.get(2).intValue();
  }

  private int operation() {
    return arguments.get(1).intValue() & 127;
  }
}
