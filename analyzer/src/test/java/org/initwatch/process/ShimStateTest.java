package org.initwatch.process;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.initwatch.NativeHeaders;
import org.junit.jupiter.api.Test;

class ShimStateTest {
  @Test
  void cAndJavaAgreeOnWhereAThreadKeepsItsHolds() throws Exception {
    Map<String, Integer> expected = new TreeMap<>();
    expected.put("offsetof(struct thread, top)", ShimState.TOP_OFFSET);
    expected.put("offsetof(struct thread, tid)", ShimState.TID_OFFSET);
    expected.put("offsetof(struct thread, wait_count)", ShimState.WAIT_COUNT_OFFSET);
    expected.put("offsetof(struct thread, unlisted_holds)", ShimState.UNLISTED_OFFSET);
    expected.put("offsetof(struct thread, waiting)", ShimState.WAITING_OFFSET);
    expected.put("offsetof(struct thread, holds)", ShimState.HOLDS_OFFSET);
    expected.put("offsetof(struct thread, yield_count)", ShimState.YIELD_COUNT_OFFSET);
    expected.put("offsetof(struct thread, yield_site.return_address)", ShimState.YIELD_SITE_OFFSET);
    expected.put("offsetof(struct thread, yield_site.stack)", ShimState.YIELD_SITE_OFFSET + 8);
    expected.put("offsetof(struct thread, yield_site.frame)", ShimState.YIELD_SITE_OFFSET + 16);
    expected.put("offsetof(struct thread, random_calls)", ShimState.RANDOM_CALLS_OFFSET);
    expected.put("offsetof(struct hold, address)", 0);
    expected.put("offsetof(struct hold, tagged_site)", ShimState.SITE_OFFSET);
    expected.put("sizeof(struct hold)", ShimState.HOLD_BYTES);
    expected.put("HOLD_SLOTS", ShimState.HOLD_SLOTS);
    expected.put("HOLDS_EMPTY + 1", ShimState.FIRST_HOLD);
    expected.put("RESOURCE_SHIFT", ShimState.RESOURCE_SHIFT);
    NativeHeaders.assertAgree(expected);
  }

  @Test
  void cAndJavaAgreeOnThePublishedTables() throws Exception {
    Map<String, Integer> expected = new TreeMap<>();
    expected.put("INTERVAL_TIMERS", ShimTables.INTERVAL_TIMERS);
    expected.put("TIMER_SLOTS", ShimTables.TIMER_SLOTS);
    expected.put("sizeof(struct timer)", ShimTables.TIMER_BYTES);
    List<String> fields = List.of("pid", "handle", "set_at", "delay", "interval", "pause");
    fields.forEach(
        field -> expected.put("offsetof(struct timer, " + field + ")", 8 * fields.indexOf(field)));
    expected.put("SHARER_SLOTS", ShimTables.SHARER_SLOTS);
    expected.put("sizeof(struct sharer)", ShimTables.SHARER_BYTES);
    expected.put("offsetof(struct sharer, tids)", 8);
    expected.put("FORK_CALLS", ShimTables.FORK_CALLS);
    expected.put("FORK_THREADS", ShimTables.FORK_THREADS);
    expected.put("offsetof(struct python_fork, left_count)", 4);
    expected.put("offsetof(struct python_fork, calls[1].offset)", 32);
    expected.put("offsetof(struct python_fork, left[1].frame)", 32 + 16 * ShimTables.FORK_CALLS);
    NativeHeaders.assertAgree(expected);
  }
}
