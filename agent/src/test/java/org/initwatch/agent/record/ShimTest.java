package org.initwatch.agent.record;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.initwatch.event.Activity;
import org.initwatch.event.Resource;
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
    assertEquals(Resource.NONE, Resource.values()[Shim.SITE]);
    assertEquals(Resource.READ_LOCK, Resource.values()[Shim.READ_LOCK]);
    assertEquals(Resource.WRITE_LOCK, Resource.values()[Shim.WRITE_LOCK]);
    assertEquals(Resource.JAVA_CLASS, Resource.values()[Shim.CLASS]);
    assertEquals(Resource.JAVA_MONITOR, Resource.values()[Shim.MONITOR]);
    assertEquals(Resource.JAVA_LOCK, Resource.values()[Shim.LOCK]);
    assertEquals(Resource.JAVA_LIBRARY_LOCK, Resource.values()[Shim.LIBRARY_LOCK]);
  }
}
