package org.initwatch.process.live;

import java.io.FileNotFoundException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.process.Architecture;
import org.initwatch.process.KernelTimers;
import org.initwatch.process.ProcessView;
import org.initwatch.process.Surroundings;
import org.initwatch.process.SystemCall;
import org.initwatch.process.ThreadStatus;
import org.initwatch.process.Tracer;
import org.initwatch.process.Usage;
import org.initwatch.process.Work;
import org.initwatch.process.machine.Architectures;
import org.jspecify.annotations.Nullable;

/** A running process, seen through /proc. Nothing but its tracer disturbs it. */
public final class LiveProcess implements ProcessView {
  /** That of this machine. */
  public static final Architecture ARCHITECTURE = Architectures.ofThisMachine();

  private static final int FORKED_WITHOUT_EXEC = 0x40;
  private static final long TICK_NANOS = 10_000_000;

  // Fields of a stat file.
  private static final int FLAGS = 6;
  private static final int FAULTS = 7;
  private static final int DISK_FAULTS = 9;
  private static final int USER_TIME = 11;
  private static final int SYSTEM_TIME = 12;
  private static final int CHILDREN_USER_TIME = 13;
  private static final int CHILDREN_SYSTEM_TIME = 14;

  private final int pid;
  private final Tracer tracer;

  public LiveProcess(int pid, Tracer tracer) {
    this.pid = pid;
    this.tracer = tracer;
  }

  @Override
  public int pid() {
    return pid;
  }

  @Override
  public Architecture architecture() {
    return ARCHITECTURE;
  }

  @Override
  public List<Integer> threads() {
    return Procfs.threads(pid);
  }

  @Override
  public ThreadStatus status(int tid) {
    return Procfs.status(pid, tid);
  }

  @Override
  public @Nullable SystemCall systemCall(int tid) {
    return ProcText.systemCall(read(tid, "syscall"), ARCHITECTURE);
  }

  @Override
  public Usage usage(int tid) {
    String transfers = read(tid, "io").replace(": ", ":\t");
    long sleeps = count(read(tid, "status"), "voluntary_ctxt_switches");
    String stat = read(tid, "stat");
    return new Usage(
        ProcText.statField(stat, USER_TIME),
        ProcText.statField(stat, SYSTEM_TIME),
        count(transfers, "syscr") + count(transfers, "syscw"),
        sleeps);
  }

  private static long count(String text, String field) {
    return ProcText.number(ProcText.field(text, field), 10);
  }

  @Override
  public long userNanos() {
    return ProcText.statField(Procfs.read(pid, "stat"), USER_TIME) * TICK_NANOS;
  }

  @Override
  public Work work(int tid) {
    return work(
        read(tid, "stat"),
        read(tid, "io"),
        count(read(tid, "status"), "voluntary_ctxt_switches"),
        0);
  }

  @Override
  public long runMark(int tid) {
    return ProcText.runMark(read(tid, "schedstat"));
  }

  @Override
  public Work work() {
    String stat = Procfs.read(pid, "stat");
    long children =
        ProcText.statField(stat, CHILDREN_USER_TIME)
            + ProcText.statField(stat, CHILDREN_SYSTEM_TIME);
    return work(stat, Procfs.read(pid, "io"), 0, children);
  }

  private static Work work(String stat, String io, long sleeps, long moreTicks) {
    String transfers = io.replace(": ", ":\t");
    return new Work(
        (ProcText.statField(stat, USER_TIME) + moreTicks) * TICK_NANOS,
        ProcText.statField(stat, SYSTEM_TIME) * TICK_NANOS,
        ProcText.statField(stat, FAULTS),
        ProcText.statField(stat, DISK_FAULTS),
        count(transfers, "rchar"),
        count(transfers, "wchar"),
        sleeps);
  }

  @Override
  public Surroundings surroundings() {
    return new LiveSurroundings(pid);
  }

  // glibc keeps the head of a thread's list of robust mutexes there.
  @Override
  public long controlBlockOf(int tid) {
    NativeLibraries.C c = NativeLibraries.c();
    long call = ARCHITECTURE.numberOf(SystemCall.Kind.GET_ROBUST_LIST);
    long[] head = new long[1];
    return c != null && c.syscall(call, tid, head, new long[1]) == 0 ? head[0] : 0;
  }

  @Override
  public boolean hasChildren() {
    return !Procfs.children(pid).isEmpty();
  }

  @Override
  public boolean isForkWithoutExec() {
    return (ProcText.statField(Procfs.read(pid, "stat"), FLAGS) & FORKED_WITHOUT_EXEC) != 0;
  }

  @Override
  public KernelTimers timers() {
    return new LiveTimers(pid);
  }

  @Override
  public @Nullable Contents open(int tid) {
    try {
      return read(tid, "syscall").isEmpty() ? null : new LiveContents(tid);
    } catch (FileNotFoundException e) {
      return null;
    }
  }

  @Override
  public boolean isLeaving(int tid) {
    return Procfs.isLeaving(pid, tid);
  }

  @Override
  public Tracer tracer() {
    return tracer;
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void pause(long nanos) {
    LockSupport.parkNanos(nanos);
  }

  private String read(int tid, String file) {
    return Procfs.read(pid, "task/" + tid + "/" + file);
  }
}
