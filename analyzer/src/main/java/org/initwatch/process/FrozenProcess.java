package org.initwatch.process;

import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A process at one moment, as a core file has it. No time passes in it, and nothing is known of
 * what the kernel kept for it. But every thread's registers are there.
 */
public interface FrozenProcess extends ProcessView {
  Registers registers(int tid);

  /** False if a thread, or a part of a stack, may be missing. */
  boolean isWhole();

  @Override
  default Usage usage(int tid) {
    return new Usage(0, 0, 0, 0);
  }

  @Override
  default long userNanos() {
    return 0;
  }

  @Override
  default Work work(int tid) {
    return Work.NONE;
  }

  @Override
  default Work work() {
    return Work.NONE;
  }

  @Override
  default long runMark(int tid) {
    return 0;
  }

  @Override
  default Surroundings surroundings() {
    return Surroundings.NONE;
  }

  @Override
  default boolean hasChildren() {
    return false;
  }

  @Override
  default boolean isLeaving(int tid) {
    return false;
  }

  @Override
  default long nanoTime() {
    return 0;
  }

  @Override
  default void pause(long nanos) {}

  @Override
  default KernelTimers timers() {
    return new KernelTimers() {
      @Override
      public boolean areListed() {
        return false;
      }

      @Override
      public List<Listed> listed() {
        return List.of();
      }

      @Override
      public boolean mayHaveAlarm() {
        return true;
      }
    };
  }

  /** No thread of it can be stopped, or made to go on. */
  @Override
  default Tracer tracer() {
    return new Tracer() {
      @Override
      public void followCalls(
          int tid,
          BooleanSupplier isSafe,
          boolean isDoomed,
          long nanos,
          Predicate<MadeCall> goOn) {}

      @Override
      public <T> @Nullable T whileStopped(
          int tid, BooleanSupplier isSafe, Function<Stop, T> inspect) {
        return null;
      }

      @Override
      public <T> @Nullable T forTheLastTime(int tid, Function<Stop, T> inspect) {
        return null;
      }

      @Override
      public void stepWhile(int tid, BooleanSupplier isSafe, Predicate<Stop> goOn) {}
    };
  }
}
