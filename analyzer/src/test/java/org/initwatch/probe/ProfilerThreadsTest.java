package org.initwatch.probe;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.Stream;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfilerThreadsTest {
  private static final String LISTENER = "libTreeLauncherTargetInjection.so";

  @ParameterizedTest
  @CsvSource({
    "LOADER_LOCK, libcuda-injection.so, HOUSEKEEPING",
    "LOADER_LOCK, " + LISTENER + ", EXTERNAL",
    "SEMAPHORE, libcuda-injection.so, EXTERNAL"
  })
  void nsightsListenerIsCountedOutOnlyBesideAWaitForTheLoader(
      Resource awaited, String waitsIn, Wait.State state) {
    List<ThreadSample> threads =
        List.of(
            new ThreadSample(
                1,
                "",
                Wait.of(Wait.State.EXTERNAL, "epoll_wait"),
                List.of(),
                stack("libc.so.6::", LISTENER + "::")),
            new ThreadSample(
                2,
                "",
                new Wait(Wait.State.BLOCKED, awaited, 8, List.of(), ""),
                List.of(),
                stack("libc.so.6::", waitsIn + "::", "app::")));

    assertEquals(state, new NsightProbe().refine(null, threads).get(0).waiting().state());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a wrapper, libc.so.6:: libtool.so:: app::pthread_mutex_lock, libc.so.6 app",
    "its own lock, libc.so.6:: libtool.so::pthread_mutex_lock app::pthread_join, libc.so.6 libtool.so app",
    "its own look-up, libc.so.6:dlsym: libtool.so:: app::sem_wait, libc.so.6 libtool.so app",
    "a callback, libc.so.6:: libtool.so:: app::pthread_once, libc.so.6 libtool.so app"
  })
  void onlyAWrapperThatWaitsForItsCallerIsLeftOut(String what, String frames, String modules) {
    assertEquals(
        List.of(modules.split(" ")),
        Interposers.removeFrom(stack(frames.split(" "))).stream().map(Frame::module).toList(),
        what);
  }

  /** Innermost first, as {@code module:function:callee}. */
  private static List<Frame> stack(String... frames) {
    return Stream.of(frames)
        .map(frame -> frame.split(":", -1))
        .map(parts -> new Frame(false, 0, parts[0], 0, 0, parts[1], parts[2], "", 0))
        .toList();
  }
}
