package org.initwatch.runtime.hotspot;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.nio.file.Path;
import java.util.List;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.TinyLibrary;
import org.initwatch.runtime.ProbedProcess;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HotSpotProbeTest {
  @TempDir Path folder;

  @ParameterizedTest(name = "ended: {0}")
  @CsvSource({"false, 1", "true, 0"})
  void onlyALivingJvmIsSaidToLackItsTables(boolean hasEnded, int limits) throws Exception {
    FakeProcess process = new FakeProcess();
    long base = process.load(TinyLibrary.compile(folder, "libjvm.so", "int other;")).base();
    ProbedProcess look = process.probed();
    assertNotNull(look.objectAt(base));
    if (hasEnded) {
      process.loseMemory();
    }
    new HotSpotProbe().refine(look, List.of());
    assertEquals(limits, look.limits().size());
  }
}
