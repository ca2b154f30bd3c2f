package org.initwatch.runtime.hotspot;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.initwatch.event.Printable;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.jspecify.annotations.Nullable;

/** Tells what a thread that sleeps in Java code is waiting for, and who has it. */
final class JavaWaits {
  private static final String LOCKS = "java.util.concurrent.locks.";
  private static final String LIBRARIES = "jdk.internal.loader.NativeLibraries";
  private static final String FORK_JOIN_TASK = "java.util.concurrent.ForkJoinTask";
  private static final int STATUS_ENTERING_MONITOR = 0x400;
  private static final int STATUS_TIMED = 0x20;
  private static final int COMPLETER_LIMIT = 256;

  /** How far from the top of a stack the JDK's own part of a wait reaches. */
  private static final int WAIT_DEPTH = 16;

  private final Jvm jvm;
  private final Heap heap;
  private final Monitors monitors;
  private final VirtualThreads virtualThreads;
  private final Map<Long, Integer> tids = new HashMap<>();
  private final List<Long> unmounted;

  JavaWaits(Jvm jvm) {
    this.jvm = jvm;
    this.heap = jvm.heap;
    this.monitors = new Monitors(jvm);
    this.virtualThreads = new VirtualThreads(jvm);
    for (JavaThread thread : jvm.threads) {
      tids.put(thread.platformObject(), thread.tid());
      tids.put(thread.object(), thread.tid());
    }
    unmounted = virtualThreads.unmounted();
    for (long thread : unmounted) {
      tids.putIfAbsent(thread, virtualThreads.tid(thread));
    }
    tids.remove(0L);
  }

  /** Null when the thread is neither parked nor in {@code wait}. */
  @Nullable Wait of(JavaThread thread, Wait seen) {
    if (thread.mode() != JavaThread.Mode.BLOCKED) {
      return null;
    }
    long waitedOn = monitors.waitedOn(thread);
    boolean parked = thread.stack().isIn(1, "jdk.internal.misc.Unsafe", "park");
    if (waitedOn == 0 && !parked) {
      return null;
    }
    long object =
        parked ? heap.reference(thread.object(), "parkBlocker") : monitors.object(waitedOn);
    Wait forClass = parked ? null : forClass(object);
    if (forClass != null) {
      return forClass;
    }
    if (seen.state() != Wait.State.BLOCKED) {
      return seen;
    }
    // Its time may be up while a debugger keeps it suspended.
    if ((status(thread.platformObject()) & STATUS_TIMED) != 0) {
      return Wait.of(Wait.State.EXTERNAL, "a timed wait");
    }
    return parked ? parkedOn(object, thread.stack()) : waitingOn(object, thread.stack());
  }

  /**
   * The monitor that the thread is trying to enter. The kernel's view does not help here: before
   * JDK 24, one of a monitor's contenders wakes on a timer to try again.
   */
  @Nullable Wait entering(JavaThread thread) {
    if (thread.mode() != JavaThread.Mode.BLOCKED) {
      return null;
    }
    long monitor = monitors.wanted(thread);
    if (monitor == 0 && (status(thread.platformObject()) & STATUS_ENTERING_MONITOR) != 0) {
      monitor = monitors.waitedOn(thread); // It was notified, and needs the monitor back.
    }
    if (monitor == 0) {
      return null;
    }
    Wait wait = forMonitor(monitor, thread.tid());
    boolean loading = thread.stack().isIn(1, LIBRARIES, "loadLibrary");
    return loading && wait.state() == Wait.State.BLOCKED
        ? blocked(JavaResources.LIBRARY_LOCK, wait.address(), wait.owners(), "")
        : wait;
  }

  /** The waits of the virtual threads that are not mounted, by thread object. */
  Map<Long, Wait> ofUnmounted() {
    Map<Long, Wait> waits = new HashMap<>();
    for (long thread : unmounted) {
      Wait wait = Wait.of(Wait.State.EXTERNAL, "not mounted");
      if (virtualThreads.isIn(thread, "BLOCKED")) {
        long monitor = virtualThreads.wantedMonitor(thread);
        wait = monitor == 0 ? wait : forMonitor(monitor, tidOf(thread));
      } else if (virtualThreads.isIn(thread, "PARKED")) {
        // With no blocker it may be waiting for a socket.
        long blocker = heap.reference(thread, "parkBlocker");
        wait = blocker == 0 ? wait : parkedOn(blocker, frozenStack(thread));
      }
      waits.put(thread, wait);
    }
    return waits;
  }

  JavaStack frozenStack(long unmountedThread) {
    return virtualThreads.stack(unmountedThread);
  }

  int tidOf(long threadObject) {
    return tids.getOrDefault(threadObject, 0);
  }

  private Wait forMonitor(long monitor, int waiter) {
    long object = monitors.object(monitor);
    Optional<Integer> owner =
        monitors
            .owner(monitor)
            .map(JavaThread::tid)
            .or(
                () ->
                    unmounted.stream()
                        .filter(
                            thread ->
                                monitors.hasUnnamedOwner(monitor)
                                    ? virtualThreads.hasLocked(thread, object)
                                    : heap.longField(thread, "tid") == monitors.ownerId(monitor))
                        .map(virtualThreads::tid)
                        .findFirst());
    // With no owner it is changing hands. Its new owner still counts as waiting for a moment.
    return owner
        .filter(tid -> tid != waiter)
        .map(tid -> blocked(JavaResources.MONITOR, object, List.of(tid), heap.describe(object)))
        .orElse(Wait.of(Wait.State.EXTERNAL, "monitor"));
  }

  // A thread waits for a class on an empty int[] that the Class object keeps.
  private @Nullable Wait forClass(long lock) {
    if (!heap.className(lock).equals("[I")) {
      return null;
    }
    for (long klass : jvm.classesBeingInitialised()) {
      long mirror = heap.mirror(klass);
      if (heap.reference(mirror, "<init_lock>") == lock
          || heap.reference(mirror, "componentType") == lock) {
        long initialiser = jvm.metadata.initialiser(klass);
        return jvm.thread(thread -> thread.address() == initialiser)
            .map(
                owner ->
                    blocked(
                        JavaResources.CLASS,
                        klass,
                        List.of(owner.tid()),
                        jvm.metadata.className(klass)))
            .orElse(null);
      }
    }
    return null;
  }

  private Wait waitingOn(long object, JavaStack stack) {
    return stack.isIn(WAIT_DEPTH, "java.lang.Thread", "join")
        ? joining(object)
        : blocked(Resource.CONDITION, object, List.of(), heap.describe(object));
  }

  private Wait joining(long thread) {
    List<Integer> owners = owners(thread);
    return owners.isEmpty()
        ? Wait.of(Wait.State.EXTERNAL, "join")
        : blocked(Resource.THREAD, thread, owners, jvm.threadName(thread));
  }

  private Wait parkedOn(long blocker, JavaStack stack) {
    String type = heap.className(blocker);
    if (type.startsWith(LOCKS + "Reentrant") && type.endsWith("Sync")) {
      return forLock(blocker, type.substring(0, type.indexOf('$')), stack);
    }
    if (heap.isA(blocker, "java.util.concurrent.FutureTask")) {
      return blocked(JavaResources.TASK, blocker, owners(heap.reference(blocker, "runner")), type);
    }
    if (heap.isA(blocker, FORK_JOIN_TASK) && stack.isIn(WAIT_DEPTH, FORK_JOIN_TASK, "awaitDone")) {
      return blocked(JavaResources.TASK, blocker, runners(blocker, stack), type);
    }
    List<Integer> completers = new Futures(jvm).runnersFor(blocker);
    if (!completers.isEmpty()) {
      return blocked(JavaResources.TASK, blocker, completers, type.replaceFirst("\\$.*", ""));
    }
    for (JavaFrame frame : stack.frames()) {
      if (frame.method().is("java.lang.VirtualThread", "joinNanos") && frame.receiver() != 0) {
        return joining(frame.receiver());
      }
    }
    // Any thread may count a latch down, signal a condition or complete a future.
    return blocked(Resource.CONDITION, blocker, List.of(), type.replaceFirst("\\$.*", ""));
  }

  private Wait forLock(long state, String type, JavaStack stack) {
    long owner = heap.reference(state, "exclusiveOwnerThread");
    // Of a lock's readers, only the first can be named. A writer needs them all gone.
    if (owner == 0 && stack.isIn(WAIT_DEPTH, type + "$WriteLock", "lock")) {
      owner = heap.reference(state, "firstReader");
    }
    // Whoever asks for a lock interruptibly expects that some thread may end the wait.
    boolean interruptible =
        stack.frames().stream()
            .limit(WAIT_DEPTH)
            .anyMatch(frame -> frame.method().name().equals("lockInterruptibly"));
    if (stack.isIn(WAIT_DEPTH, LIBRARIES, "acquireNativeLibraryLock")) {
      return blocked(JavaResources.LIBRARY_LOCK, state, owners(owner), "");
    }
    return blocked(JavaResources.LOCK, state, interruptible ? List.of() : owners(owner), type);
  }

  /** The other threads that are running the task, or a task that it needs in order to complete. */
  private List<Integer> runners(long task, JavaStack ownStack) {
    List<Integer> runners = new ArrayList<>();
    for (JavaThread thread : jvm.threads) {
      if (!thread.stack().equals(ownStack)
          && thread.stack().frames().stream()
              .anyMatch(
                  frame ->
                      frame.method().is(FORK_JOIN_TASK, "doExec")
                          && completes(frame.receiver(), task))) {
        runners.add(thread.tid());
      }
    }
    return runners;
  }

  private boolean completes(long running, long awaited) {
    long task = running;
    for (int i = 0; task != 0 && task != awaited && i < COMPLETER_LIMIT; i++) {
      task = heap.reference(task, "completer");
    }
    return task == awaited;
  }

  private List<Integer> owners(long threadObject) {
    int tid = tidOf(threadObject);
    return tid == 0 ? List.of() : List.of(tid);
  }

  private int status(long thread) {
    long holder = heap.reference(thread, "holder");
    return heap.intField(holder == 0 ? thread : holder, "threadStatus");
  }

  private static Wait blocked(Resource resource, long id, List<Integer> owners, String label) {
    return new Wait(Wait.State.BLOCKED, resource, id, owners, Printable.of(label));
  }
}
