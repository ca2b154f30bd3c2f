package org.initwatch.process.live;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.process.Architecture;
import org.initwatch.process.Tracer;

/** Runs a stopped thread from one system call to the next. Such stops cut no call short. */
final class CallTrace {
  /** The signal of a stop at a call. */
  static final int CALL_STOP = 0x85;

  private static final Architecture.TracedRegisters LAYOUT =
      LiveProcess.ARCHITECTURE.tracedRegisters();
  private static final int PTRACE_GETREGS = 12;
  private static final int PTRACE_SYSCALL = 24;
  private static final int PTRACE_SETOPTIONS = 0x4200;
  private static final int PTRACE_INTERRUPT = 0x4207;
  private static final int PTRACE_O_TRACESYSGOOD = 1;
  private static final int WAIT_ALL_KINDS_NO_HANG = 0x40000001;
  private static final int AT_ENTRY = -38;
  private static final long GRACE = 200_000_000;

  /** They end by themselves, or go on after a stop as if there had been none. */
  private static final Pattern UNHURT =
      Pattern.compile(
          "(clock_)?nanosleep|p?select|p?poll|futex|sched_yield|restart_syscall|m(un|re)?map|mprotect|brk|[lf]?stat(at|x)?|f?access(at2?)?|open(at)?|mkdir(at)?|flock|clone3?");

  /** They fail for a signal that only a traced thread notices, or do otherwise when traced. */
  private static final Pattern TOUCHY =
      Pattern.compile("epoll.*|sigtimedwait|sem(timed)?op|execve(at)?|ptrace|vfork");

  private final NativeLibraries.C c;
  private final int tid;
  private final int[] status;
  private final long[] registers = new long[LAYOUT.words()];

  /** {@code status} is kept as that of the thread's latest stop. */
  CallTrace(NativeLibraries.C c, int tid, int[] status) {
    this.c = c;
    this.tid = tid;
    this.status = status;
  }

  static boolean survivesStop(long call) {
    return call < 0 || UNHURT.matcher(nameOf(call)).matches();
  }

  private static String nameOf(long call) {
    return Objects.requireNonNullElse(LiveProcess.ARCHITECTURE.nameOfCall(call), "");
  }

  /** False if the thread is still in a call, at whose end it will stop. */
  boolean follow(long nanos, Predicate<Tracer.MadeCall> goOn) {
    long end = System.nanoTime() + nanos;
    c.ptrace(PTRACE_SETOPTIONS, tid, 0, PTRACE_O_TRACESYSGOOD);
    long current = -1;
    List<Long> arguments = List.of();
    while (System.nanoTime() - end < 0 && c.ptrace(PTRACE_SYSCALL, tid, 0, 0) == 0) {
      if (!awaitStop(end)) {
        return survivesStop(current)
            && c.ptrace(PTRACE_INTERRUPT, tid, 0, 0) == 0
            && awaitStop(end + GRACE);
      }
      if (status[0] != (CALL_STOP << 8 | 0x7f)
          || c.ptrace(PTRACE_GETREGS, tid, 0, registers) != 0) {
        break;
      }
      long result = registers[LAYOUT.result()];
      if (current < 0 && result == AT_ENTRY) {
        current = registers[LAYOUT.systemCall()];
        arguments = LAYOUT.arguments().stream().map(index -> registers[index]).toList();
        if (TOUCHY.matcher(nameOf(current)).matches()) {
          break;
        }
      } else if (current >= 0
          && !goOn.test(new Tracer.MadeCall(nameOf(current), arguments, result))) {
        break;
      } else {
        current = -1;
      }
    }
    return true;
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
