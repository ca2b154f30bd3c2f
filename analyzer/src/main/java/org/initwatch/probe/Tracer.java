package org.initwatch.probe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Stops one thread for a few microseconds to read its registers. Use it from one thread. */
final class Tracer {
  private static final int PTRACE_POKEUSER = 6;
  private static final int PTRACE_SINGLESTEP = 9;
  private static final int PTRACE_GETREGS = 12;
  private static final int PTRACE_GETFPREGS = 14;
  private static final int PTRACE_DETACH = 17;
  private static final int PTRACE_SEIZE = 0x4206;
  private static final int PTRACE_INTERRUPT = 0x4207;
  private static final int WAIT_ALL_KINDS = 0x40000000;
  private static final int WAIT_NO_HANG = 1;
  private static final int EINTR = 4;
  private static final int ERESTARTNOHAND = 514;
  private static final int SIGTRAP = 5;
  private static final long STOP_LIMIT_NANOS = 500_000_000;

  // Positions in user_regs_struct: of DWARF's registers, of the result, and of the call's number.
  private static final int[] DWARF_ORDER = {
    10, 12, 11, 5, 13, 14, 4, 19, 9, 8, 7, 6, 3, 2, 1, 0, 16
  };
  private static final int RESULT = 10;
  private static final int SYSTEM_CALL = 15;

  /** Threads that were asked to stop and have not yet; each is let go as soon as it does. */
  private final Set<Integer> late = new HashSet<>();

  private boolean refused;

  /**
   * A stopped thread.
   *
   * @param systemCall the one that it was in or just leaving, or -1
   * @param vectorHash of its floating-point and vector registers
   */
  record Stop(List<Long> registers, long systemCall, int vectorHash) {}

  /** Whether a live thread could not be traced. */
  boolean wasRefused() {
    return refused;
  }

  /** Applies {@code inspect} while the thread is stopped. Null if it could not be stopped. */
  <T> @Nullable T whileStopped(int tid, Function<Stop, T> inspect) {
    List<T> result = new ArrayList<>();
    stepWhile(
        tid,
        stop -> {
          result.add(inspect.apply(stop));
          return false;
        });
    return result.isEmpty() ? null : result.get(0);
  }

  /**
   * Stops the thread, and runs it an instruction at a time for as long as {@code goOn} says, which
   * must not let it enter a call that sleeps. Any signal for the thread ends the stepping.
   */
  void stepWhile(int tid, Predicate<Stop> goOn) {
    NativeLibraries.C c = NativeLibraries.c();
    if (c == null || late.contains(tid) || c.ptrace(PTRACE_SEIZE, tid, 0, 0) != 0) {
      refused |= !late.contains(tid) && !Procfs.isLeaving(tid, tid);
      return;
    }
    c.ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    int[] status = new int[1];
    long start = System.nanoTime();
    int waited;
    while ((waited = c.waitpid(tid, status, WAIT_ALL_KINDS | WAIT_NO_HANG)) == 0) {
      if (System.nanoTime() - start > STOP_LIMIT_NANOS) {
        late.add(tid);
        return;
      }
      LockSupport.parkNanos(20_000);
    }
    if (waited > 0) {
      inspectAndRelease(c, tid, status[0], goOn);
    }
  }

  /** Whether a thread is still to be let go. */
  boolean releaseLateThreads() {
    NativeLibraries.C c = late.isEmpty() ? null : NativeLibraries.c();
    for (int tid : List.copyOf(late)) {
      int[] status = new int[1];
      int waited = c == null ? -1 : c.waitpid(tid, status, WAIT_ALL_KINDS | WAIT_NO_HANG);
      if (c != null && waited > 0) {
        inspectAndRelease(c, tid, status[0], stop -> false);
      }
      if (waited != 0) {
        late.remove(tid);
      }
    }
    return !late.isEmpty();
  }

  private static void inspectAndRelease(
      NativeLibraries.C c, int tid, int firstStatus, Predicate<Stop> goOn) {
    int[] status = {firstStatus};
    int owedSignal = 0;
    try {
      // If it has ended, the wait has passed that on to its parent.
      for (boolean stepped = false; (status[0] & 0xff) == 0x7f; stepped = true) {
        int signal = status[0] >> 8 & 0xff;
        boolean isEvent = status[0] >> 16 != 0;
        boolean isOurs = signal == SIGTRAP && (isEvent || stepped);
        owedSignal = isOurs || isEvent ? 0 : signal;
        Stop stop = read(c, tid, isOurs);
        if (stop == null
            || !goOn.test(stop)
            || !isOurs
            || c.ptrace(PTRACE_SINGLESTEP, tid, 0, 0) != 0
            || c.waitpid(tid, status, WAIT_ALL_KINDS) < 0) {
          return;
        }
      }
    } finally {
      c.ptrace(PTRACE_DETACH, tid, 0, owedSignal);
    }
  }

  private static @Nullable Stop read(NativeLibraries.C c, int tid, boolean stoppedByUs) {
    long[] general = new long[27];
    long[] vectors = new long[64];
    if (c.ptrace(PTRACE_GETREGS, tid, 0, general) != 0) {
      return null;
    }
    // epoll_wait and a few others fail when stopped. This makes the kernel try them again,
    // unless a signal handler runs, in which case they would have failed anyway.
    if (stoppedByUs && general[RESULT] == -EINTR && X86.failsWhenStopped(general[SYSTEM_CALL])) {
      c.ptrace(PTRACE_POKEUSER, tid, RESULT * 8L, -ERESTARTNOHAND);
    }
    c.ptrace(PTRACE_GETFPREGS, tid, 0, vectors);
    return new Stop(
        Arrays.stream(DWARF_ORDER).mapToObj(index -> general[index]).toList(),
        general[SYSTEM_CALL],
        Arrays.hashCode(Arrays.copyOf(vectors, 52)));
  }
}
