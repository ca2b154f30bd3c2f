package org.initwatch.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.List;
import org.initwatch.event.Frame;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.TinyLibrary;
import org.initwatch.process.Usage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GpuSpinTest {
  private static final String SOURCE =
      """
      __asm__(".text; .globl wait; .type wait, @function; wait: .cfi_startproc;"
          "pause; nop; ret; .cfi_endproc; .size wait, . - wait");
      """;
  private static final long RETURN_SLOT = FakeProcess.STACK_TOP - 256;

  @TempDir Path folder;
  private final FakeProcess process = new FakeProcess();
  private long clock;
  private final GpuSpin spin = new GpuSpin(FakeProcess.PID, FakeProcess.PID);

  private void runIn(String library) throws Exception {
    long driver = load(library);
    process.putWord(RETURN_SLOT, load("libapp.so") + 2);
    process.putWord(RETURN_SLOT - 32, driver + 2);
    process.loop = List.of(process.architecture().newRegisters().at(RETURN_SLOT, driver));
  }

  private long load(String name) throws Exception {
    return process.load(TinyLibrary.compile(folder, name, SOURCE)).addressOf("wait");
  }

  private List<Frame> watchWhileItWritesTo(long address, int looks) {
    process.betweenReads = () -> process.putWord(address, ++clock);
    List<Frame> frames = List.of();
    for (int look = 0; look < looks; look++) {
      process.pause(250_000_000);
      process.usage = process.usage.since(new Usage(-25, 0, 0, 0));
      frames = spin.stack(process.probed());
    }
    return frames;
  }

  @Test
  void oneStopShowsASpinForAsLongAsItsCallLasts() throws Exception {
    runIn("libcuda.so.1");

    assertEquals("wait", watchWhileItWritesTo(RETURN_SLOT - 64, 40).get(0).function());
    assertEquals(1, process.stops);
    assertEquals(List.of(), watchWhileItWritesTo(RETURN_SLOT + 64, 1));
  }

  @ParameterizedTest
  @ValueSource(longs = {RETURN_SLOT - 64, FakeProcess.HEAP})
  void aThreadThatWorksElsewhereIsNotStopped(long written) throws Exception {
    runIn("libsolver.so");
    assertEquals(List.of(), watchWhileItWritesTo(written, 40));
    assertEquals(0, process.stops);
  }
}
