package org.initwatch.runtime.hotspot;

import java.util.List;
import java.util.Map;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/**
 * Tells who waits for whom when the JVM has stopped its threads, or is trying to.
 *
 * <p>The VM thread stops them for a collection, and for good when the JVM exits. The state of that
 * protocol is not in the VM's tables, so it is read from the threads' stacks.
 */
final class Safepoints {
  private final @Nullable ThreadSample vmThread;
  private final @Nullable ThreadSample exiting;
  private final List<Integer> stragglers;
  private final boolean begun;

  Safepoints(List<ThreadSample> threads, Map<Integer, JavaThread> javaThreads) {
    vmThread =
        threads.stream()
            .filter(thread -> isVmThread(thread) && !javaThreads.containsKey(thread.tid()))
            .findFirst()
            .orElse(null);
    // System.exit calls exit on the VM thread. After main returns, that thread is gone by then.
    exiting =
        (vmThread == null ? threads : List.of(vmThread))
            .stream()
                .filter(thread -> thread.frames().stream().anyMatch(Stacks::isExit))
                .filter(thread -> !javaThreads.containsKey(thread.tid()))
                .findFirst()
                .orElse(null);
    begun =
        vmThread != null
            // While it waits for threads to stop, it polls.
            && vmThread.waiting().state() != Wait.State.BLOCKED
            && (threads.stream().anyMatch(Safepoints::isAtBarrier)
                || vmThread.frames().stream()
                    .anyMatch(frame -> frame.function().contains("SafepointSynchronize")));
    stragglers =
        threads.stream()
            .filter(
                thread -> thread.waiting().state() == Wait.State.BLOCKED && !isAtBarrier(thread))
            .map(ThreadSample::tid)
            .filter(
                tid -> {
                  JavaThread thread = javaThreads.get(tid);
                  return thread != null && thread.mode() == JavaThread.Mode.ACTIVE;
                })
            .toList();
  }

  static boolean isVmThread(ThreadSample thread) {
    return thread.name().equals("VM Thread");
  }

  /** Whether the thread sleeps in the JVM's own code. */
  static boolean sleepsInVm(ThreadSample thread) {
    return thread.frames().stream()
        .filter(frame -> !Runtimes.isSupportLibrary(frame.module()) || isVm(frame))
        .findFirst()
        .filter(Safepoints::isVm)
        .isPresent();
  }

  static boolean isVm(Frame frame) {
    return Names.fileName(frame.module()).equals("libjvm.so");
  }

  /** The VM thread's own wait. */
  Wait ofVmThread(ThreadSample thread) {
    if (begun && !stragglers.isEmpty()) {
      return new Wait(Wait.State.BLOCKED, JavaResources.SAFEPOINT, 0, stragglers, "");
    }
    boolean atWork =
        exiting != null
            || !thread.waiting().owners().isEmpty()
            || !(thread.frames().isEmpty() || sleepsInVm(thread));
    if (!atWork) {
      return Wait.of(Wait.State.HOUSEKEEPING, "");
    }
    return sleepsInVm(thread) && thread.waiting().owners().isEmpty()
        ? Wait.of(Wait.State.EXTERNAL, "the JVM")
        : thread.waiting();
  }

  /** For a thread that sleeps in the JVM: what keeps it there for now, or null. */
  @Nullable Wait holdingUp() {
    if (exiting != null) {
      return new Wait(Wait.State.BLOCKED, JavaResources.EXIT, 0, List.of(exiting.tid()), "");
    }
    return vmThread == null || !begun || stragglers.isEmpty()
        ? null
        : new Wait(Wait.State.BLOCKED, JavaResources.SAFEPOINT, 0, List.of(vmThread.tid()), "");
  }

  /** The thread's own wait, unless that is for a lock which the JVM keeps as it exits. */
  Wait explained(ThreadSample thread) {
    Wait wait = thread.waiting();
    boolean stopped =
        exiting != null
            && wait.resource() == Resource.MUTEX
            && wait.owners().contains(exiting.tid())
            && sleepsInVm(thread);
    return stopped ? new Wait(Wait.State.BLOCKED, JavaResources.EXIT, 0, wait.owners(), "") : wait;
  }

  // The barrier is HotSpot's only direct use of a futex.
  static boolean isAtBarrier(ThreadSample thread) {
    List<Frame> frames = thread.frames();
    return thread.waiting().state() == Wait.State.BLOCKED
        && frames.size() > 1
        && frames.get(0).function().equals("syscall")
        && isVm(frames.get(1));
  }
}
