package org.initwatch.process;

import java.util.List;

/** Reads from a sleeping call how long it will last at most. */
public final class Sleeps {
  /** The limit of a wait that has none. */
  public static final long FOR_EVER = Long.MAX_VALUE;

  private static final int TIMER_ABSTIME = 1;
  private static final int CLOCK_MONOTONIC = 1;

  private static final int FUTEX_CLOCK_REALTIME = 256;

  private Sleeps() {}

  /** Whether it waits for nothing but time. */
  public static boolean isNap(String name, SystemCall call) {
    return switch (name) {
      case "nanosleep", "clock_nanosleep" -> true;
      case "select", "pselect" -> call.arguments().get(0).intValue() == 0;
      case "poll", "ppoll" -> call.arguments().get(1) == 0;
      default -> false;
    };
  }

  private static boolean hasDeadline(String name, SystemCall call) {
    return name.equals("clock_nanosleep")
        && call.arguments().get(0) == CLOCK_MONOTONIC
        && call.arguments().get(1) == TIMER_ABSTIME;
  }

  /**
   * In nanoseconds: the whole time, or what is left to a deadline. Zero if it has a limit that
   * cannot be told.
   */
  public static long limitOf(String name, SystemCall call, Memory memory, long now) {
    List<Long> arguments = call.arguments();
    return switch (name) {
      case "nanosleep" -> timeAt(memory, arguments.get(0), 1);
      case "clock_nanosleep" ->
          hasDeadline(name, call)
              ? Math.max(0, timeAt(memory, arguments.get(2), 1) - now)
              : arguments.get(1) == TIMER_ABSTIME ? 0 : timeAt(memory, arguments.get(2), 1);
      case "select" -> timeAt(memory, arguments.get(4), 1000);
      case "pselect" -> timeAt(memory, arguments.get(4), 1);
      case "ppoll" -> timeAt(memory, arguments.get(2), 1);
      case "epoll_pwait2" -> timeAt(memory, arguments.get(3), 1);
      case "poll" -> millis(arguments.get(2));
      case "epoll_wait", "epoll_pwait" -> millis(arguments.get(3));
      case "futex" ->
          !call.isTimedFutexWait()
              ? FOR_EVER
              : Math.max(0, timeAt(memory, arguments.get(3), 1) - clockOf(call, now));
      case "sigtimedwait", "semtimedop", "restart_syscall" -> 0;
      default -> FOR_EVER;
    };
  }

  /** What a futex wait's time counts from. */
  private static long clockOf(SystemCall futex, long now) {
    return futex.isPlainWait()
        ? 0
        : (futex.arguments().get(1) & FUTEX_CLOCK_REALTIME) == 0
            ? now
            : System.currentTimeMillis() * 1_000_000;
  }

  private static long millis(long count) {
    return (int) count < 0 ? FOR_EVER : (int) count * 1_000_000L;
  }

  private static long timeAt(Memory memory, long address, long nanosPerUnit) {
    return address == 0
        ? FOR_EVER
        : memory
            .tryBytes(address, 2 * Long.BYTES)
            .map(
                time ->
                    Math.min(time.getLong(0), Integer.MAX_VALUE) * 1_000_000_000
                        + time.getLong(Long.BYTES) * nanosPerUnit)
            .orElse(0L);
  }
}
