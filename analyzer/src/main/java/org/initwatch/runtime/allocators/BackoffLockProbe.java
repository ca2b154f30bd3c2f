package org.initwatch.runtime.allocators;

import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;

/** The spin locks of tcmalloc and Abseil, which nap between tries and never give up. */
final class BackoffLockProbe implements RuntimeProbe {
  private static final Pattern SLOW_PATH = Pattern.compile("_ZN.*8SpinLock8SlowLockEv");

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    return threads.stream()
        .map(
            thread -> {
              Wait wait = thread.waiting();
              boolean naps = wait.state() == Wait.State.EXTERNAL && wait.address() != 0;
              if (!naps
                  || thread.frames().stream()
                      .limit(5)
                      .noneMatch(
                          frame ->
                              SLOW_PATH.matcher(frame.function()).matches()
                                  || SLOW_PATH.matcher(frame.callee()).matches())) {
                return thread;
              }
              return thread.with(
                  new Wait(
                      Wait.State.SPINNING,
                      Resource.RUNTIME_LOCK,
                      wait.address(),
                      List.of(),
                      process.variableAt(wait.address())));
            })
        .toList();
  }
}
