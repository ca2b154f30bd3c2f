package org.initwatch.process;

import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stops one thread at a time.
 *
 * <p>A stop acts on a system call as a signal does: a running {@code read} or {@code write} returns
 * short, which cannot be mended. So a stop takes a check that it is safe, made at the last moment.
 */
public interface Tracer {
  /**
   * A stopped thread.
   *
   * @param systemCall the one that it was in or just leaving
   * @param vectorHash of its floating-point and vector registers
   */
  record Stop(Registers registers, SystemCall.Kind systemCall, int vectorHash) {
    public long pc() {
      return registers.pc();
    }

    public long stack() {
      return registers.stack();
    }

    /** Whether the stop may have cut a call short. */
    public boolean isInCallOtherThanYield() {
      return systemCall != SystemCall.Kind.NONE && systemCall != SystemCall.Kind.YIELD;
    }
  }

  /** A system call that has returned. Its name may be empty; an error is a negative result. */
  record MadeCall(String name, List<Long> arguments, long result) {}

  /**
   * Stops the thread once, and then sees its system calls for as long as {@code goOn} says, which
   * cuts none short. If that first stop may have done so, nothing is seen; and a thread that {@code
   * isDoomed} stays stopped, as in {@link #forTheLastTime}.
   */
  void followCalls(
      int tid, BooleanSupplier isSafe, boolean isDoomed, long nanos, Predicate<MadeCall> goOn);

  /** Applies {@code inspect} while the thread is stopped. Null if it was not stopped. */
  <T> @Nullable T whileStopped(int tid, BooleanSupplier isSafe, Function<Stop, T> inspect);

  /**
   * The same for a thread that is about to be killed, wherever it is. If the stop may have cut a
   * call short, the thread stays stopped, and never learns of that.
   */
  <T> @Nullable T forTheLastTime(int tid, Function<Stop, T> inspect);

  /**
   * Stops the thread, and runs it an instruction at a time for as long as {@code goOn} says, which
   * must not let it enter a system call that can be cut short. Any signal ends the steps early.
   */
  void stepWhile(int tid, BooleanSupplier isSafe, Predicate<Stop> goOn);
}
