package org.initwatch.runtime.glibc;

import java.util.List;
import java.util.Optional;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.ProcessImage;
import org.initwatch.process.ShimTables;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/** Tells a forked child that waits for a thread of its parent from one that only idles. */
public final class Inheritance {
  private static final int SEMAPHORE_BYTES = 32;

  private Inheritance() {}

  /** False unless the fork has one thread. {@code mayWantLock} is about its loop, if it spins. */
  public static boolean idlesOnItsOwn(
      ProbedProcess process, List<ThreadSample> threads, boolean mayWantLock) {
    return threads.size() == 1 && idles(process, threads.get(0), mayWantLock);
  }

  private static boolean idles(ProbedProcess process, ThreadSample thread, boolean mayWantLock) {
    Wait wait = thread.waiting();
    boolean isInForkHandler =
        thread.frames().stream()
            .anyMatch(
                frame ->
                    frame.callee().equals("fork")
                        || (Runtimes.isSupportLibrary(frame.module())
                            && frame.function().endsWith("fork")));
    Resource resource = wait.resource();
    if (isInForkHandler) {
      return false;
    } else if (resource == Resource.SEMAPHORE) {
      return inherited(process, wait.address(), SEMAPHORE_BYTES).isEmpty();
    } else if (resource == Resource.CONDITION) {
      // Assigning an initialiser, as C++ does, renews one with no call. It then has one waiter.
      return inherited(process, wait.address(), ConditionWaiters.CONDITION_BYTES)
          .filter(shared -> process.memory().word(shared.address()) >>> 1 > 1)
          .isEmpty();
    } else if (resource == Resource.SPIN_FLAG) {
      // A library does not decide that its caller has nothing more to do.
      return !mayWantLock && isProgramsOwnLoop(process, thread);
    }
    return resource.kind() == Resource.Kind.WAKE_UP;
  }

  /** The object around a futex, if a thread that stayed in the parent has used it. */
  private static Optional<ShimTables.Shared> inherited(
      ProbedProcess process, long futex, int size) {
    ProcessImage image = process.image();
    ProcessImage parent = image == null ? null : image.forkedFrom();
    if (image == null || parent == null) {
      return Optional.empty();
    }
    return process
        .shimTables()
        .sharedAround(futex, size)
        .filter(
            shared ->
                shared.users().stream()
                    .anyMatch(tid -> tid != image.forkingThread() && parent.thread(tid) != null));
  }

  private static boolean isProgramsOwnLoop(ProbedProcess process, ThreadSample thread) {
    return Stacks.waitingModule(thread.frames()).equals(process.executable());
  }
}
