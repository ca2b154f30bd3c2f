package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.ThreadHistory;

/** A thread's {@code struct thread}, read from the process. */
record ShimState(int waitCount, boolean hasUnlistedHolds, Hold waiting, List<Hold> holds) {
  static final int HOLD_SLOTS = 22;
  static final int HOLDS_OFFSET = 32;
  private static final int FIRST_HOLD = 2;
  private static final int WAITING_OFFSET = 16;
  private static final List<Resource> RESOURCES = List.of(Resource.values());

  static final ShimState NONE =
      new ShimState(0, false, new Hold(Resource.NONE, 0, 0, 0), List.of());

  static ShimState read(ProbedProcess process, int tid) {
    ProcessImage image = process.image();
    ThreadHistory thread = image == null ? null : image.thread(tid);
    if (thread == null) {
      return NONE;
    }
    ByteBuffer state =
        process.memory().bytes(thread.stateAddress(), HOLDS_OFFSET + 16 * HOLD_SLOTS);
    int top = state.getInt(0);
    if (state.getInt(4) != tid || top < 1 || top >= HOLD_SLOTS) {
      return NONE;
    }
    List<Hold> holds = new ArrayList<>();
    for (int slot = FIRST_HOLD; slot <= top; slot++) {
      holds.add(hold(state, HOLDS_OFFSET + 16 * slot));
    }
    return new ShimState(
        state.getInt(8), state.getInt(12) != 0, hold(state, WAITING_OFFSET), holds);
  }

  private static Hold hold(ByteBuffer state, int at) {
    long taggedSite = state.getLong(at + 8);
    int resource = (int) (taggedSite >>> 56);
    return new Hold(
        resource < RESOURCES.size() ? RESOURCES.get(resource) : Resource.NONE,
        state.getLong(at),
        0,
        taggedSite << 8 >>> 8);
  }
}
