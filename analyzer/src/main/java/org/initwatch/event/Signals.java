package org.initwatch.event;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Sets of signals, as masks with bit n-1 for signal n. */
public final class Signals {
  /** SIGHUP, SIGINT, SIGQUIT and SIGTERM. */
  public static final long TERMINATION = of(1, 2, 3, 15);

  public static final int KILL = 9;
  public static final int ALARM = 14;

  public static final long ALL = -1;
  public static final long CHILD = of(17);

  /** SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE and SIGSEGV. */
  public static final long FAULTS = of(4, 5, 6, 7, 8, 11);

  /**
   * Those whose handler releases nothing unless it is known to be the program's own: faults,
   * SIGPIPE, CPU and file limits, SIGWINCH, SIGSYS, and glibc's own two.
   */
  public static final long NO_WAKE_UP = of(4, 5, 6, 7, 8, 11, 13, 24, 25, 28, 31, 32, 33);

  /** SIGVTALRM and SIGPROF, which count CPU time, and so reach only a process that runs. */
  public static final long CPU_TIMERS = of(26, 27);

  /** Those that end a process against its parent's will: a crash, SIGKILL, or a limit. */
  public static final long VIOLENT = FAULTS | of(KILL, 24, 25, 31);

  private static final long CRASHES = of(4, 6, 7, 8, 11);
  private static final List<String> NAMES =
      List.of(
          "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS"
              .split(" "));

  private Signals() {}

  public static long of(int... signals) {
    return Arrays.stream(signals).mapToLong(signal -> 1L << (signal - 1)).sum();
  }

  public static boolean has(long mask, int signal) {
    return signal >= 1 && signal <= Long.SIZE && (mask & of(signal)) != 0;
  }

  /** The signals of a mask that pass a test. */
  public static long those(long mask, IntPredicate test) {
    return of(
        IntStream.rangeClosed(1, Long.SIZE)
            .filter(signal -> has(mask, signal) && test.test(signal))
            .toArray());
  }

  /** The name of a signal that means a crash, or empty for any other. */
  public static String crashName(int signal) {
    return has(CRASHES, signal) ? name(signal) : "";
  }

  public static String name(int signal) {
    return signal >= 1 && signal <= NAMES.size()
        ? "SIG" + NAMES.get(signal - 1)
        : signal == 0 ? "a signal" : "signal " + signal;
  }
}
