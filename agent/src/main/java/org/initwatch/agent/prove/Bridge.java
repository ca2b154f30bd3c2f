package org.initwatch.agent.prove;

/** The native side, whose C half is {@code forcing/java.c}. */
final class Bridge {
  private Bridge() {}

  /** Binds the other methods, and returns the folder that has the plan. */
  static native String bind();

  static native void watchJni(Class<?> proofs);

  /** Waits at a party's place until the others are at theirs, or the plan's limit has passed. */
  static native void arrive(int party);

  static native void inPosition(int party, boolean hasMet);

  /** Unlike a sleep or a park, it leaves interrupts and permits alone. */
  static native void nap(int milliseconds);

  static native void classCycle(String outer, String inner, String closer, long[] sites);

  static native void calledFirst();
}
