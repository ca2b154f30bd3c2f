package org.initwatch.probe;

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
    expected.put("offsetof(struct hold, address)", 0);
    expected.put("offsetof(struct hold, tagged_site)", ShimState.SITE_OFFSET);
    expected.put("sizeof(struct hold)", ShimState.HOLD_BYTES);
    expected.put("HOLD_SLOTS", ShimState.HOLD_SLOTS);
    expected.put("HOLDS_EMPTY + 1", ShimState.FIRST_HOLD);
    expected.put("RESOURCE_SHIFT", ShimState.RESOURCE_SHIFT);
    NativeHeaders.assertAgree(expected);
  }
}
