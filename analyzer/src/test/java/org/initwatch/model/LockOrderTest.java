package org.initwatch.model;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.junit.jupiter.api.Test;

class LockOrderTest {
  private static final int PARENT = 100;
  private static final int CHILD = 200;
  private static final long LOCK = 64;

  @Test
  void aChildKeepsAHandOverThatItsParentRenewedBeforeTheChildsFirstRecord() {
    RunBuilder builder = new RunBuilder();
    builder.accept(new Entry(1, PARENT, PARENT, new Event.HandedOver(LOCK)));
    builder.accept(new Entry(2, PARENT, PARENT, new Event.LockRenewed(LOCK)));
    builder.accept(new Entry(3, CHILD, CHILD, new Event.Forked(PARENT, PARENT)));

    assertFalse(builder.run().image(PARENT).lockOrder().isHandedOver(LOCK));
    assertTrue(builder.run().image(CHILD).lockOrder().isHandedOver(LOCK));
  }
}
