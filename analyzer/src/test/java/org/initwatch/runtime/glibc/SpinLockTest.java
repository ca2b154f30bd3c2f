package org.initwatch.runtime.glibc;

import static org.initwatch.process.FakeProcess.HEAP;
import static org.initwatch.process.FakeProcess.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import org.initwatch.binary.Processor;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.ShimState;
import org.initwatch.process.machine.Architectures;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpinLockTest {
  @ParameterizedTest(name = "{1} on {0}")
  @CsvSource({"X86_64, 1, false", "X86_64, -1, true", "AARCH64, 0, false", "AARCH64, 1, true"})
  void aThreadWaitsOnlyForALockThatIsTaken(Processor processor, int value, boolean waits) {
    FakeProcess process = new FakeProcess();
    process.architecture = Architectures.of(processor);
    process.putInt(HEAP, value);
    ShimState asking = new ShimState(1, false, new Hold(Resource.SPIN_LOCK, HEAP, 0, 0), List.of());

    assertEquals(
        waits, new GlibcWaits(process.probed(), Map.of(PID, asking)).spinLock(PID) != null);
  }
}
