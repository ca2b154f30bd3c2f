package org.initwatch.process.live;

import java.util.Arrays;
import java.util.List;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.process.Architecture;
import org.initwatch.process.Registers;
import org.initwatch.process.Tracer;

/** What ptrace shows of a stopped thread, which the kernel does differently for each processor. */
abstract sealed class StoppedThread permits StoppedX86Thread, StoppedArmThread {
  static final Architecture ARCHITECTURE = LiveProcess.ARCHITECTURE;
  static final Architecture.TracedRegisters LAYOUT = ARCHITECTURE.tracedRegisters();

  /** As a result, it has the kernel start the call again, unless a signal handler runs. */
  static final int ERESTARTNOHAND = 514;

  static final int TRAP_TRACE = 2;

  final NativeLibraries.C c;
  final int tid;
  final long[] general = new long[LAYOUT.words()];

  StoppedThread(NativeLibraries.C c, int tid) {
    this.c = c;
    this.tid = tid;
  }

  static StoppedThread of(NativeLibraries.C c, int tid) {
    return switch (ARCHITECTURE.processor()) {
      case X86_64 -> new StoppedX86Thread(c, tid);
      case AARCH64 -> new StoppedArmThread(c, tid);
    };
  }

  /** Reads its general registers, which the methods below then go by. */
  abstract boolean read();

  /** The number of the system call that it is in or just leaving, or -1. */
  abstract long call();

  /** At a stop for a system call, whether that is its entry. */
  abstract boolean isAtEntry();

  /** Has the call that a stop made fail with {@code EINTR} start again. */
  abstract void restartCall(boolean isAtCallStop);

  /** Whether a {@code siginfo_t} is that of a step from where it was last read. */
  abstract boolean isTrapOfStep(long[] info);

  abstract long[] readVectors();

  /** Moves it past an instruction that a step would make fail, if that changes nothing. */
  boolean skipsStep() {
    return false;
  }

  long result() {
    return general[LAYOUT.result()];
  }

  List<Long> arguments() {
    return valuesAt(LAYOUT.arguments());
  }

  boolean stepsItself() {
    return (general[LAYOUT.flags()] & LAYOUT.stepFlag()) != 0;
  }

  Registers registers() {
    return ARCHITECTURE.newRegisters().withAll(valuesAt(LAYOUT.dwarfOrder()));
  }

  Tracer.Stop asStop() {
    return new Tracer.Stop(
        registers(),
        ARCHITECTURE.kindOfCall(call()),
        Arrays.hashCode(Arrays.copyOf(readVectors(), LAYOUT.vectorWords())));
  }

  private List<Long> valuesAt(List<Integer> places) {
    return places.stream().map(index -> general[index]).toList();
  }
}
