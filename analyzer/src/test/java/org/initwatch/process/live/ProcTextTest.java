package org.initwatch.process.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.initwatch.Damage;
import org.initwatch.event.Printable;
import org.initwatch.process.KernelTimers;
import org.initwatch.process.Mappings;
import org.initwatch.process.SystemCall;
import org.initwatch.process.ThreadStatus;
import org.initwatch.process.x86.X86;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProcTextTest {
  private static final String STATUS =
      """
      Name:\tworker
      State:\tS (sleeping)
      Tgid:\t41
      Pid:\t42
      NSpid:\t42\t7
      SigCgt:\t0000000000004002
      voluntary_ctxt_switches:\t5
      nonvoluntary_ctxt_switches:\t2
      """;
  private static final String MAPS =
      """
      1000-2000 r--p 00000000 fe:00 12    /opt/a b.so (deleted)
      2000-3000 r-xp 00001000 fe:00 12    /opt/a b.so (deleted)
      5000-6000 rw-s 00000000 00:01 0\s
      """;
  private static final String CALL = "202 0x5000 0x80 0x2 0x0 0x0 0x0 0x7ffc0000 0x2100\n";

  @Test
  void intactTextsGiveTheirFields() {
    ThreadStatus status = ProcText.status(STATUS);
    assertEquals(
        List.of("worker", 'S', 41, 7, 7L, 0x4002L),
        List.of(
            status.name(),
            status.state(),
            status.processId(),
            status.ownId(),
            status.switches(),
            status.caughtSignals()));
    Mappings mappings = new Mappings(MAPS);
    assertEquals(
        0x1000, mappings.firstPagesFrom(mappings.at(0x2100)).findFirst().orElseThrow().start());
    assertTrue(new Mappings(MAPS).isShared(0x5000));
    assertTrue(ProcText.systemCall(CALL, X86.ARCHITECTURE).isUntimedFutexWait());
    assertNull(ProcText.systemCall("running\n", X86.ARCHITECTURE));
  }

  @Test
  void aKernelThatCountsNoTurnsGivesNoRunMark() {
    assertEquals(5_003, ProcText.runMark("5000 70 3\n"));
    assertEquals(0, ProcText.runMark("5000 0 0\n"));
    assertEquals(0, ProcText.runMark(""));
  }

  @Test
  void aThreadsNameCannotPassForAnotherField() {
    ThreadStatus status = ProcText.status(STATUS.replace("worker", "\rState:\tZ\033[2J"));
    assertEquals('S', status.state());
    assertEquals("\\x0dState:\\x09Z\\x1b[2J", status.name());
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r", "\u0085", "\u2028", "\033[2J"})
  void aMappingIsFoundWhateverItsPathHolds(String odd) {
    Mappings mappings = new Mappings(MAPS.replace("a b", "a" + odd + "b"));
    assertEquals("/opt/a" + odd + "b.so (deleted)", mappings.at(0x2100).path());
  }

  @Property(seed = "1", tries = 2000)
  void damagedTextsGiveLessAndNothingInconsistent(@ForAll Random random) {
    String name = ProcText.status(damaged(STATUS, random)).name();
    assertEquals(Printable.of(name), name);

    Mappings mappings = new Mappings(damaged(MAPS, random));
    for (Mappings.Mapping mapping : mappings.all()) {
      assertEquals(
          mapping.end() > mapping.start() && mapping.isShared(),
          mappings.isShared(mapping.start()));
      assertTrue(
          mappings.firstPagesFrom(mapping).allMatch(first -> first.path().equals(mapping.path())));
    }

    SystemCall call = ProcText.systemCall(damaged(CALL, random), X86.ARCHITECTURE);
    assertTrue(call == null || !call.isUntimedFutexWait() || call.arguments().size() == 6);
  }

  @Test
  void timersAreReadWithTheirSignalAndClock() {
    String text =
        """
        ID: 2
        signal: 27/0000000000000000
        notify: signal/tid.4121
        ClockID: -32970
        ID: 1
        signal: 14/00007ffd3c1e9a10
        notify: none/pid.4120
        ClockID: 0
        ID: 0
        signal: 12/0000000000000000
        notify: signal/pid.4120
        ClockID: 1
        """;

    assertEquals(
        List.of(
            new KernelTimers.Listed(2, 27, true),
            new KernelTimers.Listed(1, 0, false),
            new KernelTimers.Listed(0, 12, false)),
        ProcText.timers(text));
  }

  private static String damaged(String text, Random random) {
    return new String(Damage.to(text.getBytes(UTF_8), random), UTF_8);
  }
}
