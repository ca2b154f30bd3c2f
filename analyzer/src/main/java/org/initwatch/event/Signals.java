package org.initwatch.event;

import java.util.Arrays;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** Sets of signals, as masks with bit n-1 for signal n. */
public final class Signals {
  /** SIGHUP, SIGINT, SIGQUIT and SIGTERM. */
  public static final long TERMINATION = of(1, 2, 3, 15);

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

  private static final Map<Integer, String> FATAL =
      Map.of(4, "SIGILL", 6, "SIGABRT", 7, "SIGBUS", 8, "SIGFPE", 11, "SIGSEGV");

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
    return FATAL.getOrDefault(signal, "");
  }
}
