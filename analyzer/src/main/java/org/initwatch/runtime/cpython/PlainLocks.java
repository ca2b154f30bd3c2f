package org.initwatch.runtime.cpython;

import java.util.List;
import java.util.stream.Stream;
import org.initwatch.event.ThreadSample;
import org.initwatch.runtime.cpython.Claims.Claim;
import org.jspecify.annotations.Nullable;

/** Decides who has a {@code threading.Lock}, which names no owner, and how sure that is. */
final class PlainLocks {
  private final Interpreters python;
  private final Claims claims;
  private final ForkRemains fork;
  private final List<ThreadSample> samples;

  PlainLocks(Interpreters python, Claims claims, ForkRemains fork, List<ThreadSample> samples) {
    this.python = python;
    this.claims = claims;
    this.fork = fork;
    this.samples = samples;
  }

  PythonWaits.Found find(PyThread waiter, long lock, String name) {
    List<Claim> live = claims.on(lock, python.threads());
    Claim holder = live.isEmpty() ? leftBehind(waiter, lock) : live.get(0);
    boolean isSure =
        holder != null && live.size() <= 1 && matters(holder) && isSure(waiter, holder);
    if (holder == null && python.process().isForReport()) {
      holder = byCalls(lock, python.threads().stream().filter(thread -> !thread.equals(waiter)));
    }
    return new PythonWaits.Found(
        isSure ? PythonResources.LOCK : PythonResources.UNOWNED_LOCK, lock, name, holder, isSure);
  }

  // With no thread but the waiter, any sign that a lost thread had the lock will do.
  private @Nullable Claim leftBehind(PyThread waiter, long lock) {
    List<Claim> lost = claims.on(lock, fork.threads());
    if (!lost.isEmpty() || samples.size() > 1) {
      return lost.isEmpty() ? null : lost.get(0);
    }
    if (fork.isRecorded()) {
      return byCalls(lock, fork.threads().stream());
    }
    boolean wantsItAsAMutex =
        fork.mayHaveLostThreads()
            && waiter.knownFrames().stream().noneMatch(it -> claims.calls(it, "acquire", lock));
    return wantsItAsAMutex ? PythonWaits.byNobodyKnown(lock) : null;
  }

  private @Nullable Claim byCalls(long lock, Stream<PyThread> threads) {
    return threads
        .flatMap(thread -> claims.byCalls(lock, thread).stream())
        .findFirst()
        .orElse(null);
  }

  // The search for a release is slow, and a lock whose holder is at work is in no cycle.
  private boolean matters(Claim holder) {
    return python.process().isForReport()
        || samples.stream()
            .filter(sample -> sample.tid() == holder.thread().tid())
            .allMatch(sample -> sample.waiting().state().canBeStuck());
  }

  private boolean isSure(PyThread waiter, Claim holder) {
    long lock = holder.object();
    if (holder.thread().isLost() && samples.size() == 1) {
      return true;
    }
    // To take a lock again by hand, inside its own with statement, is to wait for a signal.
    PyFrame top = waiter.top();
    if (holder.thread().equals(waiter)
        && samples.size() > 1
        && top != null
        && top.code().uses("acquire")) {
      return false;
    }
    return python.threads().stream()
        .allMatch(
            thread ->
                thread.frames() != null
                    && ((thread.equals(waiter) && !holder.thread().equals(waiter))
                        || !claims.mayRelease(thread, lock)));
  }
}
