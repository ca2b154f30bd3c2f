package org.initwatch.event;

/** Who could end a wait. */
public enum Releaser {
  /** The threads that the wait names, all of which must go on first. */
  OWNERS,
  /** A thread that is inside the waiting library now. */
  LIBRARY_THREAD,
  /** Any thread of the process. */
  ANY_THREAD,
  /** Any thread of the process, or a signal handler. */
  ANY_THREAD_OR_HANDLER,
  /** Time, input, a device, or something else that is not watched. */
  OUTSIDE,
  NOBODY
}
