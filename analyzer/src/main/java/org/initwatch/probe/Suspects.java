package org.initwatch.probe;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.initwatch.event.Activity;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.ProcessImage;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** Picks the running threads that are worth following. */
final class Suspects {
  private final @Nullable ProcessImage image;
  private final boolean forked;
  private final Set<Integer> awaited = new HashSet<>();
  private final boolean criticalWaiter;
  private final boolean onlyRunnersCanAct;

  Suspects(@Nullable ProcessImage image, List<ThreadSample> threads, boolean forked) {
    this.image = image;
    this.forked = forked && threads.size() == 1;
    boolean critical = false;
    for (ThreadSample thread : threads) {
      if (thread.waiting().state() == Wait.State.BLOCKED) {
        boolean inPhase = Stacks.isStartingOrExiting(image, thread);
        critical |= inPhase;
        if (inPhase || thread.waiting().resource() != Resource.THREAD) {
          awaited.addAll(thread.waiting().owners());
        }
      }
    }
    this.criticalWaiter = critical;
    this.onlyRunnersCanAct =
        threads.stream()
            .allMatch(
                thread ->
                    thread.waiting().state() == Wait.State.RUNNING
                        || thread.waiting().state().canBeStuck());
  }

  /**
   * Whether it is initialising or exiting, is a lone fork, or has what another thread waits for.
   */
  boolean hingesOn(ThreadSample thread) {
    return forked
        || image == null
        || image.isExiting()
        || awaited.contains(thread.tid())
        || thread.holds().stream()
            .anyMatch(hold -> hold.resource().isInitialisation() || hold.resource().isLoaderLock())
        || image.openSpans(thread.tid()).stream()
            .anyMatch(span -> span.activity() != Activity.TEST);
  }

  /**
   * Whether a verdict may depend on any running thread: no other can act, or one sleeps while
   * initialising or exiting.
   */
  boolean hangOnRunners() {
    return criticalWaiter || onlyRunnersCanAct;
  }

  /** Whether it is in a tool's start-up or in a loaded library's constructor. */
  boolean mayHaveReentered(ThreadSample thread) {
    return image != null
        && image.openSpans(thread.tid()).stream()
            .anyMatch(
                span ->
                    span.activity().isToolStart()
                        || (span.activity() == Activity.CONSTRUCTOR && span.depth() > 0));
  }
}
