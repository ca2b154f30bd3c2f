package org.initwatch.process.live;

import org.initwatch.binary.NativeLibraries;

/** On x86-64 the kernel keeps a call's number, and decides on its restart after the stop. */
final class StoppedX86Thread extends StoppedThread {
  private static final int PTRACE_POKEUSER = 6;
  private static final int PTRACE_GETREGS = 12;
  private static final int PTRACE_GETFPREGS = 14;
  private static final int ENOSYS = 38;

  /** The code of a step over a system call. The program's own breakpoint has another. */
  private static final int TRAP_BRKPT = 1;

  StoppedX86Thread(NativeLibraries.C c, int tid) {
    super(c, tid);
  }

  @Override
  boolean read() {
    return c.ptrace(PTRACE_GETREGS, tid, 0, general) == 0;
  }

  @Override
  long call() {
    return general[LAYOUT.systemCall()];
  }

  @Override
  boolean isAtEntry() {
    return result() == -ENOSYS;
  }

  @Override
  void restartCall(boolean isAtCallStop) {
    c.ptrace(PTRACE_POKEUSER, tid, (long) Long.BYTES * LAYOUT.result(), -ERESTARTNOHAND);
  }

  @Override
  boolean isTrapOfStep(long[] info) {
    return (int) info[1] == TRAP_TRACE || (int) info[1] == TRAP_BRKPT;
  }

  @Override
  long[] readVectors() {
    long[] vectors = new long[64];
    c.ptrace(PTRACE_GETFPREGS, tid, 0, vectors);
    return vectors;
  }
}
