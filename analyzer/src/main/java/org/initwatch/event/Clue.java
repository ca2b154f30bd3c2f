package org.initwatch.event;

/**
 * Something that a probe saw which proves nothing, but helps to explain a wait.
 *
 * @param tid the thread that it is about; zero for the process
 */
public record Clue(Kind kind, int tid, int subject, long number, String name, String detail) {
  /** What the other fields mean. */
  public enum Kind {
    /** The process {@code subject}, called {@code name}, is a child of this one. */
    CHILD,
    /** That child was killed by the signal {@code number}, and has not been waited for. */
    DEAD_CHILD,
    /** That process has the other end of what the thread waits for, or holds it. */
    OTHER_END,
    /** The thread {@code subject} is running the task whose result this one waits for. */
    RUNNER,
    /** The thread {@code subject} can reach what this one waits on. */
    PROVIDER,
    /** It is in the handler of the signal {@code number}, which interrupted {@code name}. */
    HANDLER,
    /** The program has ended, but for this thread, which is no daemon. */
    KEEPS_ALIVE,
    /** It asks again and again about the path {@code name}, and gets the error {@code detail}. */
    POLLS,
    /** Its call {@code name} fails again and again, with the error {@code detail}. */
    RETRIES,
    /** The limit {@code name}, which is set to {@code number}, gives that error. */
    LIMIT,
    /** It is a GPU driver's own thread, and is running a callback. */
    IN_CALLBACK,
    /** A GPU of the machine is busy; {@code name} is a library whose kernels wait for ranks. */
    GPU_BUSY,
    GPU_IDLE,
    /** Its wait might not be with the variable {@code name} set to {@code detail}. */
    OTHER_SETTING
  }

  public static Clue of(Kind kind, int tid, int subject, String name) {
    return new Clue(kind, tid, subject, 0, name, "");
  }
}
