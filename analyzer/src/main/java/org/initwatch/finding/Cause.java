package org.initwatch.finding;

/** Where the chain of a stall ends. Each kind says what the other fields mean; most are empty. */
public record Cause(Kind kind, String name, String detail, long number) {
  public static final Cause NONE = of(Kind.UNKNOWN);

  /** The further down, the more it explains. */
  public enum Kind {
    UNKNOWN,
    /** The last thread is running. */
    WORKS,
    SLEEPS,
    /** It waits for a client or for the user. */
    IDLES,
    /** No thread is in sight that would end its wait. */
    NO_PROVIDER,
    /** It waits for a host, a device or a file system. */
    NO_ANSWER,
    /** It waits for a GPU, which could not be asked what it does. */
    GPU_UNKNOWN,
    /** {@code name} is a library whose kernels may be waiting for other ranks, or empty. */
    GPU_BUSY,
    GPU_IDLE,
    /** It waits for the process {@code number}, called {@code name}, which is not watched. */
    OTHER_PROCESS,
    /** It waits for other ranks, in the call {@code name}. */
    WAITS_FOR_RANKS,
    SPINS,
    /** The program has ended but for the thread {@code name}. */
    KEPT_ALIVE,
    /** It asks about the path {@code name}, and gets the error {@code detail}. */
    POLLS,
    /** Only its own process has the other end of its pipe. */
    OWN_PIPE,
    /** It waits in a callback of the library {@code name}, and inside that library. */
    REENTRY,
    /** It is in a fork, and may be waiting for a thread of the parent. */
    FORK,
    STOPPED,
    /** Its call {@code name} keeps failing with the error {@code detail}. */
    RETRIES,
    /** It is in the handler of the signal {@code number}, which interrupted {@code name}. */
    HANDLER,
    OWNER_GONE,
    /** It caused the signal {@code number}, which killed its process and left a core. */
    CRASHED,
    /** The last thread is of a child that the signal {@code number} killed. */
    DEAD_CHILD,
    /** The same, in a run during which the kernel killed for want of memory. */
    OUT_OF_MEMORY,
    /** The last thread waits for the one with the index {@code number}. */
    CYCLE,
    /** This rank is in the call {@code name}, and others are in other calls. */
    RANKS_DIFFER,
    /** This rank leaves by the call {@code name}, while others wait. */
    RANK_LEAVES,
    /** It waits in the call {@code name}, and the rank {@code number} has ended. */
    RANK_ENDED;

    public boolean isOfGpu() {
      return this == GPU_UNKNOWN || this == GPU_BUSY || this == GPU_IDLE;
    }

    /** Whether it is a fault, and not just a place where the program stands. */
    public boolean isFault() {
      return compareTo(SPINS) >= 0;
    }
  }

  public static Cause of(Kind kind) {
    return new Cause(kind, "", "", 0);
  }

  public static Cause of(Kind kind, String name, long number) {
    return new Cause(kind, name, "", number);
  }
}
