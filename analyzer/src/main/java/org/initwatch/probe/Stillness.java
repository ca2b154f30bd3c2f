package org.initwatch.probe;

import java.util.HashSet;
import java.util.Set;
import org.initwatch.process.Usage;
import org.jspecify.annotations.Nullable;

/**
 * Decides, without touching it, whether a running thread may be stopped. It may when it has made no
 * system call for a while, other than {@code sched_yield}, and shows at the last moment that it has
 * not just begun one.
 */
final class Stillness {
  private static final long PATIENCE = 750_000_000;

  /** System time is sampled, so its absence says little of a thread that has hardly run. */
  private static final int PATIENCE_IN_TICKS = 40;

  private static final long LONGEST_PATIENCE = 60_000_000_000L;
  private static final long LAST_CHECK_LIMIT = 30_000_000;
  private static final long LAST_CHECK_GAP = 50_000;
  private static final int READS_OF_A_CHANGING_STACK = 8;
  private static final int STACK_STATE_LIMIT = 64;

  /** So many yields account for a tick of system time, and outweigh a profiler's interruption. */
  private static final int YIELDS_PER_EVENT = 500;

  /**
   * A loop of yields spends a tenth of its time or more outside the kernel; one of long calls,
   * none.
   */
  private static final int SYSTEM_PER_USER_TICK = 12;

  /** What can be read of a running thread. */
  interface Signs {
    long nanoTime();

    void pause(long nanos);

    Usage usage();

    /** Twice the number of its yields, plus one during a yield; -1 where the shim is not there. */
    long yieldCount();

    /** A digest of its stack, or null if that cannot be found. */
    @Nullable Long stackHash();

    /**
     * Whether its stack has a return address, live or left over, from a yield that passes the shim
     * by.
     */
    boolean stackShowsYield();
  }

  private final Set<Long> stacks = new HashSet<>();
  private Set<Long> misleadingStacks = Set.of();
  private long patienceWithThose;
  private @Nullable Usage usage;
  private long yieldCount;
  private long quietSince;
  private long quietTicks;
  private long quietSystemTicks;
  private long ticksOfOurStop;
  private long stackRepeatsSince;
  private long lastLook;
  private boolean hasHistory;
  private boolean isQuiet;
  private boolean yieldsAreCounted;
  private boolean yieldsAreInferred;

  /** Call this once in each look. */
  void observe(Signs signs) {
    Usage before = usage;
    long countBefore = yieldCount;
    Usage now = signs.usage();
    usage = now;
    yieldCount = signs.yieldCount();
    long time = signs.nanoTime();
    long yields = before == null ? 0 : (yieldCount - countBefore) / 2;
    hasHistory = before != null;
    yieldsAreCounted = yields > 0;
    yieldsAreInferred &= !yieldsAreCounted;
    isQuiet = before != null && isQuiet(now.since(before), yields, signs);
    if (isQuiet && before != null) {
      quietTicks += now.since(before).userTicks();
      quietSystemTicks += now.since(before).systemTicks();
      readStack(signs, time);
    } else {
      startAgain(time, before != null && isLoneTick(now.since(before)));
    }
    lastLook = time;
  }

  private boolean isQuiet(Usage used, long yields, Signs signs) {
    long events = used.transfers() + used.sleeps();
    // On a busy machine, a thread that yields gets too little time to be counted.
    if (yields <= 0 && events == 0 && (used.systemTicks() > 0 || used.userTicks() == 0)) {
      yieldsAreInferred = leavesKernelOften(used, signs) && signs.stackShowsYield();
      if (yieldsAreInferred) {
        return true;
      }
    }
    long forgiven = Math.min(ticksOfOurStop, used.systemTicks());
    ticksOfOurStop -= forgiven;
    return (events + used.systemTicks() - forgiven) * YIELDS_PER_EVENT <= Math.max(0, yields);
  }

  // One look has too few ticks to be a fair sample. While the stack has not changed at all, the
  // thread has been in one loop, and the whole spell counts.
  private boolean leavesKernelOften(Usage used, Signs signs) {
    return used.systemTicks() <= SYSTEM_PER_USER_TICK * Math.max(1, used.userTicks())
        || (stacks.size() == 1
            && quietSystemTicks + used.systemTicks()
                <= SYSTEM_PER_USER_TICK * (quietTicks + used.userTicks() + 2)
            && stacks.contains(signs.stackHash()));
  }

  // A busy machine charges one now and then to a thread that never enters the kernel.
  private static boolean isLoneTick(Usage used) {
    return used.systemTicks() == 1 && used.transfers() + used.sleeps() == 0;
  }

  // A loop that computes in registers and then makes a long call can have one stack throughout.
  // Having been fooled by that stack once, wait longer with it than it has ever stayed still.
  private void startAgain(long time, boolean afterLoneTick) {
    if (!stacks.isEmpty() && !yieldsAreInferred) {
      misleadingStacks = Set.copyOf(stacks);
      long limit = afterLoneTick ? 2 * PATIENCE : LONGEST_PATIENCE;
      patienceWithThose =
          Math.max(patienceWithThose, Math.min(limit, 3 * (time - stackRepeatsSince)));
    }
    stacks.clear();
    yieldsAreInferred = false;
    quietSince = time;
    quietTicks = 0;
    quietSystemTicks = 0;
    ticksOfOurStop = 0;
    stackRepeatsSince = time;
  }

  private void readStack(Signs signs, long time) {
    for (int i = 0; i < READS_OF_A_CHANGING_STACK; i++) {
      Long hash = signs.stackHash();
      if (hash != null && !stacks.add(hash)) {
        return;
      }
      // The first read of a quiet spell has nothing to differ from.
      if (hash == null || stacks.size() > 1) {
        stackRepeatsSince = time;
      }
      if (stacks.size() > STACK_STATE_LIMIT) {
        stacks.clear();
      }
    }
  }

  /** Our own stop counts as a sleep, and takes system time, which /proc may show only later. */
  void forgiveStop(Signs signs) {
    ticksOfOurStop = 1;
    usage = signs.usage();
    yieldCount = signs.yieldCount();
  }

  /** Whether it may be in a spin, though it is too early to stop it. */
  boolean isPromising() {
    return !hasHistory || stackRepeats() || yields();
  }

  /** Whether the shim has seen it yield since the look before. */
  boolean yieldsAreCounted() {
    return yieldsAreCounted;
  }

  boolean yields() {
    return isQuiet && (yieldsAreCounted || yieldsAreInferred);
  }

  /** Whether its stack has lately taken no new state, as that of a thread at work soon does. */
  boolean stackRepeats() {
    return isQuiet && stackRepeatsSince != lastLook;
  }

  /**
   * Whether the evidence so far allows a stop.
   *
   * @param mayCount whether to allow it for a thread that keeps changing its stack
   */
  boolean hasLasted(boolean mayCount) {
    if (!isQuiet || yieldsAreCounted) {
      return isQuiet;
    }
    if (!yieldsAreInferred && quietTicks < PATIENCE_IN_TICKS) {
      return false;
    }
    if (!stackRepeats()) {
      return (mayCount || yieldsAreInferred) && lastLook - quietSince >= PATIENCE;
    }
    boolean hasMisled = stacks.stream().anyMatch(misleadingStacks::contains);
    return lastLook - stackRepeatsSince >= Math.max(PATIENCE, hasMisled ? patienceWithThose : 0);
  }

  /** The check at the last moment. System time is counted in ticks, so it shows a call late. */
  boolean isOutsideCallsNow(Signs signs) {
    Usage before = usage;
    if (before == null
        || !isQuiet(signs.usage().since(before), (signs.yieldCount() - yieldCount) / 2, signs)) {
      return false;
    }
    Long last = null;
    for (long start = signs.nanoTime(); signs.nanoTime() - start < LAST_CHECK_LIMIT; ) {
      if (yieldsAreCounted) {
        long count = signs.yieldCount();
        if (count % 2 == 1 || count != signs.yieldCount()) {
          return true;
        }
      } else {
        Long hash = signs.stackHash();
        if (hash == null || stackRepeats()) {
          return stacks.contains(hash);
        }
        // Only the thread's own code changes its stack this often.
        if (last != null && !last.equals(hash) && !hash.equals(signs.stackHash())) {
          return true;
        }
        last = hash;
      }
      signs.pause(LAST_CHECK_GAP);
    }
    return false;
  }
}
