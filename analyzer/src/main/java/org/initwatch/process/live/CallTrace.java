package org.initwatch.process.live;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.process.Tracer;

/**
 * Runs a stopped thread from one system call to the next. Such stops cut no call short. Letting go
 * at a call's entry would, as a signal does, so a thread is let go at an exit.
 */
final class CallTrace {
  /** The signal of a stop at a call. */
  static final int CALL_STOP = 0x85;

  private static final int PTRACE_SYSCALL = 24;
  private static final int PTRACE_SETOPTIONS = 0x4200;
  private static final int PTRACE_INTERRUPT = 0x4207;
  private static final int PTRACE_O_TRACESYSGOOD = 1;
  private static final int WAIT_ALL_KINDS_NO_HANG = 0x40000001;
  private static final int INTERRUPTED = -4;
  private static final long GRACE = 200_000_000;

  /** They end by themselves, or go on after a stop as if there had been none. */
  private static final Pattern UNHURT =
      Pattern.compile(
          "(clock_)?nanosleep|p?select|p?poll|futex|sched_yield|restart_syscall|m(un|re)?map|mprotect|brk|[lf]?stat(at|x)?|f?access(at2?)?|open(at)?|mkdir(at)?|flock|clone3?"
              + "|mbind|madvise|shmget|socket|pipe2?|get(pp|p|t)id");

  /** They do otherwise when traced, and start again by themselves if let go at their entry. */
  private static final Pattern NOT_TRACED = Pattern.compile("execve(at)?|ptrace|vfork");

  private final NativeLibraries.C c;
  private final int tid;
  private final int[] status;
  private final StoppedThread thread;

  /** {@code status} is kept as that of the thread's latest stop. */
  CallTrace(NativeLibraries.C c, int tid, int[] status) {
    this.c = c;
    this.tid = tid;
    this.status = status;
    this.thread = StoppedThread.of(c, tid);
  }

  static boolean survivesStop(long call) {
    return call < 0 || UNHURT.matcher(nameOf(call)).matches();
  }

  private static String nameOf(long call) {
    return Objects.requireNonNullElse(LiveProcess.ARCHITECTURE.nameOfCall(call), "");
  }

  /** False if the thread is under way, and will stop at its next entry or exit. */
  boolean follow(long nanos, Predicate<Tracer.MadeCall> goOn) {
    long end = System.nanoTime() + nanos;
    c.ptrace(PTRACE_SETOPTIONS, tid, 0, PTRACE_O_TRACESYSGOOD);
    long current = -1;
    List<Long> arguments = List.of();
    while (c.ptrace(PTRACE_SYSCALL, tid, 0, 0) == 0) {
      if (!awaitStop(end + GRACE)) {
        return current >= 0
            && survivesStop(current)
            && c.ptrace(PTRACE_INTERRUPT, tid, 0, 0) == 0
            && awaitStop(end + 2 * GRACE);
      }
      if (!readCallStop()) {
        break;
      }
      if (current < 0 && thread.isAtEntry()) {
        current = thread.call();
        arguments = thread.arguments();
        if (NOT_TRACED.matcher(nameOf(current)).matches()) {
          break;
        }
      } else {
        // A signal that the program ignores wakes a traced thread. The release mends that.
        long result = thread.result();
        if (result == INTERRUPTED
            || System.nanoTime() - end > 0
            || !goOn.test(new Tracer.MadeCall(nameOf(current), arguments, result))) {
          break;
        }
        current = -1;
      }
    }
    return true;
  }

  /** If the thread has stopped at an entry, lets it go on to the exit, and says so. */
  boolean passEntry() {
    return readCallStop()
        && thread.isAtEntry()
        && !NOT_TRACED.matcher(nameOf(thread.call())).matches()
        && c.ptrace(PTRACE_SYSCALL, tid, 0, 0) == 0;
  }

  private boolean readCallStop() {
    return status[0] == (CALL_STOP << 8 | 0x7f) && thread.read();
  }

  private boolean awaitStop(long end) {
    while (c.waitpid(tid, status, WAIT_ALL_KINDS_NO_HANG) == 0) {
      if (System.nanoTime() - end > 0) {
        return false;
      }
      LockSupport.parkNanos(50_000);
    }
    return true;
  }
}
