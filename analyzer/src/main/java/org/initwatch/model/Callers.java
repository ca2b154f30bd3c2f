package org.initwatch.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;

/** The stack of a request, as it was recorded. */
public final class Callers {
  private static final int INDEX_SHIFT = 48;

  private final int tid;
  private final long time;
  private long returnAddress;
  private long stack;
  private long framePointer;
  private long constructor;
  private long[] words = {};
  List<Event.CrashedCall> scriptCalls = List.of();
  List<Frame> javaFrames = List.of();

  Callers(int tid, long time) {
    this.tid = tid;
    this.time = time;
  }

  void take(Event.NativeCallers event) {
    returnAddress = event.returnAddress();
    stack = event.stack();
    framePointer = event.framePointer();
    constructor = event.constructor();
    words = event.words().stream().mapToLong(Long::longValue).toArray();
  }

  public int tid() {
    return tid;
  }

  /** That of the request. */
  public long time() {
    return time;
  }

  /** Zero if no native stack was recorded. */
  public long returnAddress() {
    return returnAddress;
  }

  public long stack() {
    return stack;
  }

  public long framePointer() {
    return framePointer;
  }

  /** The address of the innermost that was running, or zero. */
  public long constructor() {
    return constructor;
  }

  /** The pointers on the stack, by their addresses. */
  public Map<Long, Long> words() {
    Map<Long, Long> byAddress = new HashMap<>();
    for (long word : words) {
      byAddress.put(stack + Long.BYTES * (word >>> INDEX_SHIFT), word & (1L << INDEX_SHIFT) - 1);
    }
    return byAddress;
  }

  public List<Event.CrashedCall> scriptCalls() {
    return scriptCalls;
  }

  public List<Frame> javaFrames() {
    return javaFrames;
  }
}
