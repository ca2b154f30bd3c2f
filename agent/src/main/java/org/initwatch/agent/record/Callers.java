package org.initwatch.agent.record;

import java.util.Arrays;

/** Java stacks, as lists of sites. */
public final class Callers {
  private static final int FRAME_LIMIT = 64;
  private static final String HOOKS = "java.lang.Initwatch";

  private Callers() {}

  /**
   * Initialises what the JDK needs for a stack trace. Done at the end of a program's stack, that
   * would overflow, and leave the program itself unable to make one.
   */
  public static void prepare() {
    Site.of(here()[0]);
  }

  /** The calling thread's stack, without the agent's own frames. */
  public static StackTraceElement[] here() {
    StackTraceElement[] frames = new Throwable().getStackTrace();
    int first = 0;
    while (first < frames.length && isAgent(frames[first].getClassName())) {
      first++;
    }
    return from(frames, first);
  }

  static StackTraceElement[] from(StackTraceElement[] frames, int first) {
    return Arrays.copyOfRange(frames, Math.min(first, frames.length), frames.length);
  }

  private static boolean isAgent(String className) {
    return className.startsWith("org.initwatch.agent.") || className.startsWith(HOOKS);
  }

  /** The position of a class's initialiser, or -1. */
  public static int indexOfInitialiser(StackTraceElement[] frames, String className) {
    for (int i = 0; i < frames.length; i++) {
      if (frames[i].getMethodName().equals("<clinit>")
          && frames[i].getClassName().equals(className)) {
        return i;
      }
    }
    return -1;
  }

  public static long[] sitesOf(StackTraceElement[] frames, int limit) {
    long[] sites = new long[Math.min(frames.length, limit)];
    for (int i = 0; i < sites.length; i++) {
      sites[i] = Site.of(frames[i]).labelled();
    }
    return sites;
  }

  static void record(long wanted, StackTraceElement[] frames) {
    Shim.callers(wanted, sitesOf(frames, FRAME_LIMIT));
  }
}
