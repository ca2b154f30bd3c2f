package org.initwatch.process.live;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.event.Signals;
import org.initwatch.process.SystemCall;
import org.initwatch.process.ThreadStatus;
import org.initwatch.process.Tracer;
import org.jspecify.annotations.Nullable;

/**
 * Stops threads with ptrace. Use it from one thread. The check that a stop is safe comes before the
 * thread is seized, since it cannot then be let go without stopping it.
 */
public final class PtraceTracer implements Tracer {
  public static final String REMEDY =
      "To allow it, run as the same user with kernel.yama.ptrace_scope at most 1, or give the container --cap-add=SYS_PTRACE.";

  private static final String CONSEQUENCE =
      ", so a spinning thread cannot be told from a working one. ";
  private static final int PTRACE_CONT = 7;
  private static final int PTRACE_SINGLESTEP = 9;
  private static final int PTRACE_DETACH = 17;
  private static final int PTRACE_GETSIGINFO = 0x4202;
  private static final int PTRACE_SEIZE = 0x4206;
  private static final int PTRACE_INTERRUPT = 0x4207;
  private static final int PTRACE_GETSIGMASK = 0x420a;
  private static final int PTRACE_SETSIGMASK = 0x420b;
  private static final int WAIT_ALL_KINDS = 0x40000000;
  private static final int WAIT_NO_HANG = 1;
  private static final int EINTR = 4;
  private static final int SIGTRAP = 5;
  private static final long TRAP_BIT = Signals.of(SIGTRAP);
  private static final long STOP_LIMIT_NANOS = 500_000_000;

  /** Threads that are still traced: slow to stop, or kept stopped until they are killed. */
  private final Set<Integer> late = new HashSet<>();

  private final Map<Integer, Held> keptStopped = new HashMap<>();
  private final IntConsumer announceStepping;
  private String refusal = "";

  /** Since when a thread is being kept stopped, or 0. */
  private volatile long stoppedAt;

  /** {@code announceStepping} gets the thread's own id before its steps, and 0 after them. */
  public PtraceTracer(IntConsumer announceStepping) {
    this.announceStepping = announceStepping;
  }

  /** Why the last live thread that had to be stopped could not be, and what to do; or empty. */
  public String whyNotTraced() {
    return refusal;
  }

  /** How long a thread has been kept stopped, or 0. Any thread may ask. */
  public long nanosInStop() {
    long since = stoppedAt;
    return since == 0 ? 0 : System.nanoTime() - since;
  }

  @Override
  public <T> @Nullable T whileStopped(int tid, BooleanSupplier isSafe, Function<Stop, T> inspect) {
    List<T> result = new ArrayList<>();
    hold(tid, isSafe, held -> held.inspect(stop -> result.add(inspect.apply(stop))));
    return result.isEmpty() ? null : result.get(0);
  }

  @Override
  public <T> @Nullable T forTheLastTime(int tid, Function<Stop, T> inspect) {
    List<T> result = new ArrayList<>();
    hold(
        tid,
        () -> true,
        held ->
            held.inspect(
                stop -> {
                  held.staysStopped = stop.isInCallOtherThanYield();
                  result.add(inspect.apply(stop));
                }));
    return result.isEmpty() ? null : result.get(0);
  }

  @Override
  public void stepWhile(int tid, BooleanSupplier isSafe, Predicate<Stop> goOn) {
    hold(tid, isSafe, held -> held.stepWhile(goOn));
  }

  @Override
  public void followCalls(
      int tid, BooleanSupplier isSafe, boolean isDoomed, long nanos, Predicate<MadeCall> goOn) {
    Consumer<Held> follow = held -> held.followCalls(isDoomed, nanos, goOn);
    Held kept = keptStopped.remove(tid);
    if (kept != null && late.remove(tid)) {
      kept.useAndRelease(follow);
    } else {
      hold(tid, isSafe, follow);
    }
  }

  private void hold(int tid, BooleanSupplier isSafe, Consumer<Held> use) {
    NativeLibraries.C c = NativeLibraries.c();
    if (c == null) {
      refusal = NativeLibraries.whyNoC() + CONSEQUENCE + NativeLibraries.REMEDY;
      return;
    }
    if (late.contains(tid)) {
      return;
    }
    // A function is linked at its first call, which must not come after the check.
    c.ptrace(PTRACE_INTERRUPT, 0, 0, 0);
    Held held = new Held(c, tid);
    if (!isSafe.getAsBoolean()) {
      return;
    }
    if (c.ptrace(PTRACE_SEIZE, tid, 0, 0) != 0) {
      if (!Procfs.isLeaving(tid, tid)) {
        refusal = "ptrace was refused, or a debugger is attached" + CONSEQUENCE + REMEDY;
      }
      return;
    }
    c.ptrace(PTRACE_INTERRUPT, tid, 0, 0);
    refusal = ""; // A sampling profiler holds a thread only now and then.
    long start = System.nanoTime();
    int waited;
    while ((waited = held.await(WAIT_NO_HANG)) == 0) {
      if (System.nanoTime() - start > STOP_LIMIT_NANOS) {
        late.add(tid);
        return;
      }
      LockSupport.parkNanos(20_000);
    }
    if (waited > 0) {
      held.useAndRelease(use);
    }
  }

  /** Whether a thread is still traced. */
  public boolean releaseLateThreads() {
    NativeLibraries.C c = late.isEmpty() ? null : NativeLibraries.c();
    for (int tid : List.copyOf(late)) {
      Held held = c == null ? null : new Held(c, tid);
      int waited = held == null ? -1 : held.await(WAIT_NO_HANG);
      if (held != null && waited > 0 && new CallTrace(held.c, tid, held.status).passEntry()) {
        continue;
      }
      if (held != null && waited > 0) {
        held.useAndRelease(stopped -> stopped.inspect(stop -> {}));
      }
      if (waited != 0) {
        late.remove(tid);
      }
    }
    return !late.isEmpty();
  }

  /** A thread from its stop to its release. */
  private final class Held {
    private final NativeLibraries.C c;
    private final int tid;
    private final int[] status = new int[1];
    private final StoppedThread thread;
    private boolean wasStepped;
    private boolean isAtOurTrap;
    private boolean staysStopped;
    private boolean isUnderWay;

    Held(NativeLibraries.C c, int tid) {
      this.c = c;
      this.tid = tid;
      this.thread = StoppedThread.of(c, tid);
    }

    int await(int options) {
      int waited = c.waitpid(tid, status, WAIT_ALL_KINDS | options);
      isAtOurTrap = isOurStep();
      return waited;
    }

    void useAndRelease(Consumer<Held> use) {
      stoppedAt = System.nanoTime();
      try {
        use.accept(this);
      } finally {
        stoppedAt = 0;
        if (staysStopped) {
          late.add(tid);
          keptStopped.put(tid, this);
        } else if (isUnderWay) {
          late.add(tid);
        } else if (isStopped()) {
          c.ptrace(
              PTRACE_DETACH,
              tid,
              0,
              isEvent() || isAtOurTrap || signal() == CallTrace.CALL_STOP ? 0 : signal());
        }
      }
    }

    void inspect(Consumer<Stop> inspector) {
      Stop stop = read();
      if (stop != null) {
        inspector.accept(stop);
      }
    }

    void followCalls(boolean isDoomed, long nanos, Predicate<MadeCall> goOn) {
      boolean isPlainStop = read() != null && isEvent() && signal() == SIGTRAP;
      boolean isWhole = CallTrace.survivesStop(thread.call());
      staysStopped = isDoomed && !isWhole;
      if (isPlainStop && isWhole) {
        isUnderWay = !new CallTrace(c, tid, status).follow(nanos, goOn);
        if (!isUnderWay) {
          read();
        }
      }
    }

    // The kernel forces a step's trap through: if SIGTRAP is blocked or ignored, it resets the
    // handler for good. A block can be lifted for the steps, unless the signal is pending.
    void stepWhile(Predicate<Stop> goOn) {
      Stop first = read();
      ThreadStatus signals = Procfs.status(tid, tid);
      long[] mask = new long[1];
      if (first == null
          || !isEvent()
          || signal() != SIGTRAP
          || thread.stepsItself()
          || ((signals.ignoredSignals() | signals.pendingSignals()) & TRAP_BIT) != 0
          || !goOn.test(first)) {
        return;
      }
      boolean isBlocked = (signals.blockedSignals() & TRAP_BIT) != 0;
      if (isBlocked
          && (c.ptrace(PTRACE_GETSIGMASK, tid, Long.BYTES, mask) != 0
              || !setMask(mask[0] & ~TRAP_BIT))) {
        return;
      }
      announceStepping.accept(signals.ownId());
      try {
        Stop stop;
        do {
          stop = step();
        } while (stop != null && goOn.test(stop));
      } finally {
        if (isBlocked) {
          setMask(mask[0]);
        }
        announceStepping.accept(0);
      }
    }

    private @Nullable Stop step() {
      if (thread.skipsStep()) {
        return read();
      }
      wasStepped = true;
      if (c.ptrace(PTRACE_SINGLESTEP, tid, 0, 0) != 0 || await(0) < 0) {
        return null;
      }
      // SIGSTOP can overtake the step's trap, which must not be left for the program.
      if (isEvent() && (Procfs.status(tid, tid).pendingSignals() & TRAP_BIT) != 0) {
        if (c.ptrace(PTRACE_CONT, tid, 0, 0) == 0) {
          await(0);
        }
        return null;
      }
      return isAtOurTrap ? read() : null;
    }

    private boolean setMask(long mask) {
      return c.ptrace(PTRACE_SETSIGMASK, tid, Long.BYTES, new long[] {mask}) == 0;
    }

    // If it has ended instead, the wait has passed that on to its parent.
    private boolean isStopped() {
      return (status[0] & 0xff) == 0x7f;
    }

    private boolean isEvent() {
      return isStopped() && status[0] >> 16 != 0;
    }

    private int signal() {
      return status[0] >> 8 & 0xff;
    }

    // The program's own breakpoint, or a SIGTRAP that it was sent, has another code.
    private boolean isOurStep() {
      long[] info = new long[16];
      return wasStepped
          && isStopped()
          && !isEvent()
          && signal() == SIGTRAP
          && c.ptrace(PTRACE_GETSIGINFO, tid, 0, info) == 0
          && thread.isTrapOfStep(info);
    }

    private @Nullable Stop read() {
      if (!isStopped() || !thread.read()) {
        return null;
      }
      Stop stop = thread.asStop();
      // epoll_wait and a few others fail when stopped. This makes the kernel try them again,
      // unless a signal handler runs, in which case they would have failed anyway. close has
      // released its descriptor even when it says EINTR.
      boolean isAtCallStop = signal() == CallTrace.CALL_STOP;
      if (((isEvent() && signal() == SIGTRAP) || isAtCallStop)
          && thread.result() == -EINTR
          && stop.systemCall() != SystemCall.Kind.NONE
          && stop.systemCall() != SystemCall.Kind.CLOSE) {
        thread.restartCall(isAtCallStop);
      }
      return stop;
    }
  }
}
