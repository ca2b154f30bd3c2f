package org.initwatch.binary;

import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class NativeLibrariesTest {
  public interface Absent {
    int nothing();
  }

  @Test
  void theReasonThatALibraryDidNotLoadIsKept() {
    assertNull(NativeLibraries.load(Absent.class, "libnowhere.so.9"));
    String reason = NativeLibraries.whyNotLoaded(Absent.class);
    assertTrue(reason.contains("libnowhere.so.9"), reason);
  }
}
