package org.initwatch.runtime.cuda;

import java.util.List;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Stacks;

/**
 * Nsight Compute and compute-sanitizer add a thread that polls for orders from their launcher. It
 * would hide every hang at load whose last link has no owner.
 */
public final class NsightProbe implements RuntimeProbe {
  private static final String LISTENER = "libTreeLauncherTargetInjection.so";

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    // Its source is closed, so it is counted out only where nobody has called its library, and a
    // thread that is held up at the loader explains the wait better.
    boolean isIdle =
        threads.stream().anyMatch(thread -> thread.waiting().resource().isLoaderLock())
            && threads.stream().filter(NsightProbe::isInListenersLibrary).count() == 1;
    return threads.stream()
        .map(
            thread ->
                isIdle
                        && isInListenersLibrary(thread)
                        && Stacks.segments(thread.frames()).size() == 1
                        && thread.waiting().state() == Wait.State.EXTERNAL
                    ? thread.with(Wait.of(Wait.State.HOUSEKEEPING, "the profiler's listener"))
                    : thread)
        .toList();
  }

  private static boolean isInListenersLibrary(ThreadSample thread) {
    return thread.frames().stream()
        .anyMatch(frame -> Names.fileName(frame.module()).equals(LISTENER));
  }
}
