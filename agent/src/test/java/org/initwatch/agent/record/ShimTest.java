package org.initwatch.agent.record;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.initwatch.event.Activity;
import org.initwatch.event.ResourceCodes;
import org.junit.jupiter.api.Test;

@SuppressWarnings("EnumOrdinal") // Ordinals are the stored format.
class ShimTest {
  @Test
  void numbersActivitiesAsTheAnalyzerDoes() {
    assertEquals(Activity.JAVA_LOAD, Activity.values()[Shim.JAVA_LOAD]);
    assertEquals(Activity.PANAMA_LOOKUP, Activity.values()[Shim.PANAMA_LOOKUP]);
    assertEquals(Activity.CLASS_INIT, Activity.values()[Shim.CLASS_INIT]);
    assertEquals(Activity.SHUTDOWN_HOOK, Activity.values()[Shim.SHUTDOWN_HOOK]);
    assertEquals(Activity.TEST, Activity.values()[Shim.TEST]);
  }

  @Test
  void numbersResourcesAsTheAnalyzerDoes() {
    assertEquals("NONE", ResourceCodes.ALL.get(Shim.SITE).name());
    assertEquals("READ_LOCK", ResourceCodes.ALL.get(Shim.READ_LOCK).name());
    assertEquals("WRITE_LOCK", ResourceCodes.ALL.get(Shim.WRITE_LOCK).name());
    assertEquals("JAVA_CLASS", ResourceCodes.ALL.get(Shim.CLASS).name());
    assertEquals("JAVA_MONITOR", ResourceCodes.ALL.get(Shim.MONITOR).name());
    assertEquals("JAVA_LOCK", ResourceCodes.ALL.get(Shim.LOCK).name());
    assertEquals("JAVA_LIBRARY_LOCK", ResourceCodes.ALL.get(Shim.LIBRARY_LOCK).name());
  }
}
