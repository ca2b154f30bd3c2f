package org.initwatch.process;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ResourceCodes;

/** A thread's {@code struct thread}, read from the process. */
public record ShimState(int waitCount, boolean hasUnlistedHolds, Hold waiting, List<Hold> holds) {
  public static final int YIELD_COUNT_OFFSET = 384;
  public static final int YIELD_SITE_OFFSET = 392;
  public static final int RANDOM_CALLS_OFFSET = 416;

  static final int HOLD_SLOTS = 22;
  static final int FIRST_HOLD = 2;
  static final int TOP_OFFSET = 0;
  static final int TID_OFFSET = 4;
  static final int WAIT_COUNT_OFFSET = 8;
  static final int UNLISTED_OFFSET = 12;
  static final int WAITING_OFFSET = 16;
  static final int HOLDS_OFFSET = 32;
  static final int HOLD_BYTES = 16;
  static final int SITE_OFFSET = 8;
  static final int RESOURCE_SHIFT = 56;

  /** For a thread that the shim has not seen. */
  public static final ShimState NONE =
      new ShimState(0, false, new Hold(Resource.NONE, 0, 0, 0), List.of());

  /** The address may be that of an earlier thread with this id, whose stack is gone. */
  public static ShimState read(Memory memory, long address, int tid) {
    ByteBuffer state =
        memory.tryBytes(address, HOLDS_OFFSET + HOLD_BYTES * HOLD_SLOTS).orElse(null);
    int top = state == null ? 0 : state.getInt(TOP_OFFSET);
    if (state == null || state.getInt(TID_OFFSET) != tid || top < 1 || top >= HOLD_SLOTS) {
      return NONE;
    }
    List<Hold> holds = new ArrayList<>();
    for (int slot = FIRST_HOLD; slot <= top; slot++) {
      holds.add(hold(state, HOLDS_OFFSET + HOLD_BYTES * slot));
    }
    return new ShimState(
        state.getInt(WAIT_COUNT_OFFSET),
        state.getInt(UNLISTED_OFFSET) != 0,
        hold(state, WAITING_OFFSET),
        holds);
  }

  private static Hold hold(ByteBuffer state, int at) {
    long taggedSite = state.getLong(at + SITE_OFFSET);
    int code = (int) (taggedSite >>> RESOURCE_SHIFT);
    return new Hold(
        code < ResourceCodes.ALL.size() ? ResourceCodes.ALL.get(code) : Resource.NONE,
        state.getLong(at),
        0,
        taggedSite & ((1L << RESOURCE_SHIFT) - 1));
  }
}
