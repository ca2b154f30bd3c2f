package org.initwatch.runtime.cpython;

import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/**
 * A thread's wait inside the interpreter. Up to 3.12 every lock is a semaphore. From 3.13 a thread
 * parks on a semaphore of its own, after the address of what it waits for.
 *
 * @param parkedOn that address; anything at all if the thread is not parked
 */
record Sleep(PyObjects objects, long futex, long parkedOn, boolean isTimed) {
  static final String LOCK = "_thread.lock";
  static final String REENTRANT_LOCK = "_thread.RLock";

  /** Null for a thread that sleeps somewhere else, or not at all. */
  static @Nullable Sleep of(Interpreters python, ThreadSample thread) {
    Wait wait = thread.waiting();
    boolean isTimed = wait.state() == Wait.State.EXTERNAL && wait.address() != 0;
    boolean isUntimed =
        wait.state() == Wait.State.BLOCKED
            && (wait.resource() == Resource.SEMAPHORE || wait.resource() == Resource.FUTEX);
    String library = Stacks.waitingModule(thread.frames());
    if (!(isTimed || isUntimed) || !library.equals(python.binary().object().path())) {
      return null;
    }
    PyObjects objects = python.objects();
    long parkedOn =
        objects.layout().minor() < 13
            ? 0
            : objects.memory().tryWord(wait.address() - Long.BYTES).orElse(0L);
    return new Sleep(objects, wait.address(), parkedOn, isTimed);
  }

  static boolean isLock(PyObjects objects, long object) {
    return objects.is(object, LOCK) || objects.is(object, REENTRANT_LOCK);
  }

  /** Whether it is a wait for this {@code Lock} or {@code RLock}. */
  boolean isOn(long object) {
    return isLock(objects, object)
        && (objects.bodyOf(object) == parkedOn || isOnLockAt(objects.bodyWord(object, 0)));
  }

  /** The same for a lock of the C API. */
  boolean isOnLockAt(long address) {
    return address != 0 && (address == futex || address == parkedOn);
  }
}
