package org.initwatch.agent.record;

import java.util.concurrent.CountedCompleter;
import org.jspecify.annotations.Nullable;

/** Tells the shim where the JDK's latches, semaphores, futures and queues order two threads. */
public final class HandOffs {
  public static final int SIGNAL = 0;
  public static final int AWAIT = 1;
  public static final int POST = 2;
  public static final int TAKE = 3;
  public static final int PUT_ITEM = 4;
  public static final int GET_ITEM = 5;
  public static final int SIGNAL_ROOT = 6;

  /** A task is an item of a queue and also a future, and the two must not share a channel. */
  private static final long AS_ITEM = 1L << 40;

  // Until then no object's identity hash is needed, which is slow to make.
  private static boolean hasSent;

  private HandOffs() {}

  // It touches no thread-local, since the scheduler of virtual threads comes here too.
  public static void pass(@Nullable Object through, int how) {
    if (through == null) {
      return;
    }
    switch (how) {
      case SIGNAL -> send(through, 0);
      case SIGNAL_ROOT -> send(((CountedCompleter<?>) through).getRoot(), 0);
      case PUT_ITEM -> send(through, AS_ITEM);
      case POST -> Shim.send(channel(through), true);
      case TAKE -> Shim.receive(channel(through), true, false);
      default -> {
        if (hasSent) {
          Shim.receive(channel(through) | (how == AWAIT ? 0 : AS_ITEM), false, how == AWAIT);
        }
      }
    }
  }

  private static void send(Object through, long kind) {
    if (Shim.knowsAnyOrder()) {
      hasSent = true;
      Shim.send(channel(through) | kind, false);
    }
  }

  private static long channel(Object object) {
    return Shim.NO_ADDRESS | System.identityHashCode(object);
  }
}
