package org.initwatch.probe;

import java.util.Optional;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Stacks;

/** Tells a forked child that waits for a thread of its parent from one that only idles. */
final class Inheritance {
  private static final int SEMAPHORE_BYTES = 32;
  private static final int CONDITION_BYTES = 48;

  private Inheritance() {}

  /** For the only thread of a fork. {@code mayWantLock} is about its loop, if it spins. */
  static boolean idlesOnItsOwn(ProbedProcess process, ThreadSample thread, boolean mayWantLock) {
    Wait wait = thread.waiting();
    boolean isInForkHandler =
        thread.frames().stream()
            .anyMatch(
                frame ->
                    frame.callee().equals("fork")
                        || (Names.isPlumbing(frame.module()) && frame.function().endsWith("fork")));
    return !isInForkHandler
        && switch (wait.resource()) {
          case SEMAPHORE -> inherited(process, wait.address(), SEMAPHORE_BYTES).isEmpty();
          // Assigning an initialiser, as C++ does, renews one with no call. It then has one waiter.
          case CONDITION ->
              inherited(process, wait.address(), CONDITION_BYTES)
                  .filter(shared -> process.memory().word(shared.address()) >>> 1 > 1)
                  .isEmpty();
          case BARRIER, FUTEX -> true;
          // A library does not decide that its caller has nothing more to do.
          case SPIN_FLAG -> !mayWantLock && isProgramsOwnLoop(process, thread);
          default -> false;
        };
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
    return Stacks.waitingModule(thread.frames()).equals(Procfs.executable(process.pid()));
  }
}
