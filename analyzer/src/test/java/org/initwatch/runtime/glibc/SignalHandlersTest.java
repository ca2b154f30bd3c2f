package org.initwatch.runtime.glibc;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.Stream;
import org.initwatch.event.Frame;
import org.initwatch.event.Frames;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.FakeProcess;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignalHandlersTest {
  private static final String HANDLER =
      "libc.so.6:malloc: app:on_signal:fopen libc.so.6:"
          + Frame.SIGNAL_FRAME.replace(' ', '_')
          + ": ";
  private static final Wait ARENA = new Wait(Wait.State.BLOCKED, Resource.MUTEX, 64, List.of(), "");

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "it interrupted malloc,          libc.so.6:malloc:,                  libc.so.6:nanosleep:, true",
    "it interrupted something else,  libc.so.6:strlen:,                  libc.so.6:nanosleep:, false",
    "another thread is in malloc,    libc.so.6:abort: libc.so.6:malloc:, libc.so.6:malloc:,    false",
    "it only waited for the lock, libc.so.6:__lll_lock_wait_private: libc.so.6:malloc:, libc.so.6:nanosleep:, false",
    "another was interrupted there, libc.so.6:malloc:, app:pause_here: libc.so.6:malloc:, false",
    "another runs unseen,            libc.so.6:malloc:,                  '',                   false",
    "the same but it was well inside, libc.so.6:abort: libc.so.6:malloc:, '',                  true"
  })
  void aHandlerThatWaitsInMallocHasTheLockItself(
      String when, String interrupted, String other, boolean owns) {
    List<ThreadSample> threads =
        List.of(
            new ThreadSample(1, "", ARENA, List.of(), stack(HANDLER + interrupted + " app:main:")),
            new ThreadSample(
                2,
                "",
                Wait.of(Wait.State.RUNNING, ""),
                List.of(),
                other.isEmpty() ? List.of() : stack(other)));

    Wait wait = new SignalHandlers().refine(new FakeProcess().probed(), threads).get(0).waiting();

    assertEquals(owns ? List.of(1) : List.of(), wait.owners(), when);
  }

  private static List<Frame> stack(String frames) {
    return Frames.of(
        Stream.of(frames.split(" "))
            .map(frame -> frame.contains("<") ? frame.replace('_', ' ') : frame)
            .toArray(String[]::new));
  }
}
