package org.initwatch.runtime.hotspot;

import java.util.regex.Pattern;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.runtime.Stacks;

/**
 * Knows the threads that will do nothing for the program unless another thread asks them to. A
 * thread that is not known here counts as alive, which can hide a deadlock but not invent one.
 */
final class Housekeeping {
  /** By the kernel's names, which are cut at 15 characters. */
  private static final Pattern COLLECTORS_AND_TIMERS =
      Pattern.compile(
          "VM Periodic Tas|(GC Thread|RuntimeWorker)#\\d*|G1 (Main Marker|Conc#|Refine#|Service).*"
              + "|Z(Director|Driver|Stat|Uncommitter|Unmapper|Worker).*|Shenandoah .*"
              + "|Safepoint Clean|StringDedup.*|AsyncLog Thread|ArchiveWorkerTh");

  /** Java threads that run no Java code while they are idle. */
  private static final Pattern SERVICES =
      Pattern.compile(
          "Signal Dispatcher|(Service|Monitor Deflation|Notification) Thread|Sweeper thread"
              + "|C[12] CompilerThread\\d+|Attach Listener|DestroyJavaVM|StringDedupThread");

  private static final String CONCURRENT = "java.util.concurrent.";
  private static final int IDLE_DEPTH = 12;

  private Housekeeping() {}

  static boolean isCollectorOrTimer(ThreadSample thread) {
    return COLLECTORS_AND_TIMERS.matcher(thread.name()).matches();
  }

  /** The first thread of the java command, which only waits for main to end. */
  static boolean isLauncher(ThreadSample thread) {
    return thread.waiting().resource() == Resource.THREAD
        && thread.frames().stream().anyMatch(frame -> frame.function().equals("JLI_Launch"))
        && thread.frames().stream().noneMatch(Stacks::isExit);
  }

  static boolean isIdle(JavaThread thread, Wait seen) {
    JavaStack stack = thread.stack();
    if (thread.mode() == JavaThread.Mode.ACTIVE || seen.state() == Wait.State.RUNNING) {
      return false;
    }
    if (stack.frames().isEmpty()) {
      return SERVICES.matcher(thread.name()).matches();
    }
    return stack.isIn(1, "java.lang.ref.Reference", "waitForReferencePendingList")
        || stack.isIn(1, "java.lang.VirtualThread", "takeVirtualThreadListToUnblock")
        || (thread.mode() == JavaThread.Mode.BLOCKED
            && (awaitsGarbage(stack) || awaitsWork(stack)));
  }

  private static boolean awaitsGarbage(JavaStack stack) {
    return stack.isIn(IDLE_DEPTH, "java.lang.ref.ReferenceQueue", "remove")
        && (stack.isIn(IDLE_DEPTH, "java.lang.ref.Finalizer$FinalizerThread", "run")
            || stack.isIn(IDLE_DEPTH, "jdk.internal.ref.CleanerImpl", "run"));
  }

  // An idle worker's time limit only retires it. A scheduled executor's is its next task.
  private static boolean awaitsWork(JavaStack stack) {
    return stack.isIn(IDLE_DEPTH, CONCURRENT + "ForkJoinPool", "awaitWork")
        || (stack.isIn(IDLE_DEPTH, CONCURRENT + "ThreadPoolExecutor", "getTask")
            && stack.frames().stream()
                .limit(IDLE_DEPTH)
                .map(frame -> frame.method().className())
                .anyMatch(
                    name ->
                        name.equals(CONCURRENT + "SynchronousQueue")
                            || name.equals(CONCURRENT + "LinkedBlockingQueue")
                            || name.equals(CONCURRENT + "ArrayBlockingQueue")));
  }
}
