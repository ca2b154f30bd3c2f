package org.initwatch.runtime.cuda;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Frame;
import org.initwatch.event.Frames;
import org.initwatch.event.Resource;
import org.initwatch.event.Resources;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.runtime.glibc.Interposers;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.converter.ConvertWith;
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
      @ConvertWith(Resources.class) Resource awaited, String waitsIn, Wait.State state) {
    List<ThreadSample> threads =
        List.of(
            new ThreadSample(
                1,
                "",
                Wait.of(Wait.State.EXTERNAL, "epoll_wait"),
                List.of(),
                Frames.of("libc.so.6::", LISTENER + "::")),
            new ThreadSample(
                2,
                "",
                new Wait(Wait.State.BLOCKED, awaited, 8, List.of(), ""),
                List.of(),
                Frames.of("libc.so.6::", waitsIn + "::", "app::")));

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
        Interposers.removeFrom(Frames.of(frames.split(" "))).stream().map(Frame::module).toList(),
        what);
  }
}
