package org.initwatch.runtime.glibc;

import java.util.List;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;

/** Destroying a condition variable waits for its waiters, whose futexes lie beside its own. */
final class ConditionWaiters implements RuntimeProbe {
  static final int CONDITION_BYTES = 48;

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    return threads.stream()
        .map(
            thread ->
                thread.waiting().resource() == Resource.CONDITION_WAITERS
                    ? thread.with(thread.waiting().withOwners(beside(thread.waiting(), threads)))
                    : thread)
        .toList();
  }

  private static List<Integer> beside(Wait destroying, List<ThreadSample> threads) {
    return threads.stream()
        .filter(
            other ->
                other.waiting().resource() == Resource.CONDITION
                    && Math.abs(other.waiting().address() - destroying.address())
                        < CONDITION_BYTES / 2)
        .map(ThreadSample::tid)
        .toList();
  }
}
