package org.initwatch.process.live;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import jnr.ffi.Pointer;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.process.Architecture;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall;
import org.initwatch.process.ThreadStatus;
import org.initwatch.process.arm.Arm64;
import org.initwatch.process.arm.ExclusivePairs;
import org.jspecify.annotations.Nullable;

/**
 * On Arm the kernel decides on a call's restart before the stop, and forgets the call. Only a stop
 * for a system call comes earlier.
 */
final class StoppedArmThread extends StoppedThread {
  private static final int PTRACE_PEEKTEXT = 1;
  private static final int PTRACE_GETREGSET = 0x4204;
  private static final int PTRACE_SETREGSET = 0x4205;
  private static final int NT_PRSTATUS = 1;
  private static final int NT_PRFPREG = 2;
  private static final int NT_ARM_SYSTEM_CALL = 0x404;
  private static final int INSTRUCTION_BYTES = 4;
  private static final int PC = 32;
  private static final int SI_USER = 0;

  /** For the length of a stop for a system call, this register is 0 at the entry. */
  private static final int DIRECTION = 7;

  /** Where the kernel reads and writes a set of registers. One thread does all the tracing. */
  private static final Pointer BUFFER =
      jnr.ffi.Memory.allocateDirect(
          jnr.ffi.Runtime.getSystemRuntime(), Long.BYTES * LAYOUT.vectorWords());

  private final Memory code = this::peekInstruction;
  private final ExclusivePairs exclusives = new ExclusivePairs();
  private long call = -1;
  private boolean isBeforeCall;

  StoppedArmThread(NativeLibraries.C c, int tid) {
    super(c, tid);
  }

  @Override
  boolean read() {
    if (!get(NT_PRSTATUS, general)) {
      return false;
    }
    isBeforeCall = isCallAt(general[PC]);
    call = Arm64.callAround(code, registers());
    return true;
  }

  @Override
  long call() {
    return call;
  }

  @Override
  boolean isAtEntry() {
    return general[DIRECTION] == 0;
  }

  // A call that the kernel would have started again has failed because a handler ran, as will one
  // whose signal is pending.
  @Override
  void restartCall(boolean isAtCallStop) {
    long[] changed = general.clone();
    if (isAtCallStop) {
      changed[LAYOUT.result()] = -ERESTARTNOHAND;
      if (keptCall() >= 0) {
        write(changed);
      }
      return;
    }
    ThreadStatus status = Procfs.status(tid, tid);
    SystemCall made =
        isCallAt(general[PC] - INSTRUCTION_BYTES)
                && !CallTrace.survivesStop(call)
                && (status.pendingSignals() & status.caughtSignals() & ~status.blockedSignals())
                    == 0
            ? recall()
            : null;
    if (made != null && !made.arguments().isEmpty()) {
      changed[LAYOUT.result()] = made.arguments().get(0);
      changed[PC] -= INSTRUCTION_BYTES;
      write(changed);
    }
  }

  // The result has replaced the first argument. Only /proc shows the kernel's copy of that, and
  // only while the thread has a call's number.
  private @Nullable SystemCall recall() {
    set(NT_ARM_SYSTEM_CALL, new long[] {call}, Integer.BYTES);
    try {
      return ProcText.systemCall(Procfs.read(tid, "task/" + tid + "/syscall"), ARCHITECTURE);
    } finally {
      set(NT_ARM_SYSTEM_CALL, new long[] {-1}, Integer.BYTES);
    }
  }

  private int keptCall() {
    long[] number = new long[1];
    return get(NT_ARM_SYSTEM_CALL, number) ? (int) number[0] : -1;
  }

  // The trap of a step over a system call looks like a kill by no process.
  @Override
  boolean isTrapOfStep(long[] info) {
    int sender = (int) info[2];
    return (int) info[1] == TRAP_TRACE || (isBeforeCall && (int) info[1] == SI_USER && sender == 0);
  }

  @Override
  long[] readVectors() {
    long[] vectors = new long[LAYOUT.vectorWords()];
    get(NT_PRFPREG, vectors);
    return vectors;
  }

  @Override
  boolean skipsStep() {
    Registers next = exclusives.insteadOfStep(code, registers());
    if (next == null) {
      return false;
    }
    long[] changed = general.clone();
    System.arraycopy(next.values().toArray(), 0, changed, 0, next.numbering().count());
    return write(changed);
  }

  private boolean write(long[] registers) {
    return set(NT_PRSTATUS, registers, Long.BYTES * registers.length);
  }

  private boolean isCallAt(long address) {
    return ARCHITECTURE.instructionAt(code, address) == Architecture.Instruction.SYSTEM_CALL;
  }

  // An aligned word cannot reach past the end of a mapping.
  private int peekInstruction(long address, byte[] into) {
    ByteBuffer word = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    word.putLong(0, c.ptrace(PTRACE_PEEKTEXT, tid, address & -Long.BYTES, 0));
    int start = (int) address & (Long.BYTES - 1);
    int count = Math.min(into.length, Long.BYTES - start);
    word.get(start, into, 0, count);
    return count;
  }

  private boolean get(int set, long[] into) {
    boolean isRead = transfer(PTRACE_GETREGSET, set, Long.BYTES * into.length);
    if (isRead) {
      BUFFER.get(0, into, 0, into.length);
    }
    return isRead;
  }

  private boolean set(int set, long[] values, int bytes) {
    BUFFER.put(0, values, 0, values.length);
    return transfer(PTRACE_SETREGSET, set, bytes);
  }

  private boolean transfer(int request, int set, int bytes) {
    return c.ptrace(request, tid, set, new long[] {BUFFER.address(), bytes}) == 0;
  }
}
