package org.initwatch.runtime.hotspot;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Clue;
import org.initwatch.event.Printable;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.UnreadableMemoryException;
import org.initwatch.runtime.ProbedProcess;
import org.jspecify.annotations.Nullable;

/** Turns what the kernel shows of a JVM's threads into what they are doing in Java's terms. */
final class Survey {
  private static final long SECOND_READ_NANOS = 10_000_000;

  private final ProbedProcess process;
  private final HotSpotProbe.Layout layout;
  private final Jvm jvm;
  private final JavaWaits waits;
  private final Map<Integer, JavaThread> javaThreads = new HashMap<>();

  Survey(ProbedProcess process, HotSpotProbe.Layout layout) {
    this.process = process;
    this.layout = layout;
    this.jvm = new Jvm(process, layout.memory(), layout.vm(), layout.pointers());
    this.waits = new JavaWaits(jvm);
    jvm.threads.forEach(thread -> javaThreads.put(thread.tid(), thread));
  }

  List<ThreadSample> describe(List<ThreadSample> seen) {
    Safepoints safepoints = new Safepoints(seen, javaThreads);

    List<ThreadSample> threads = new ArrayList<>();
    for (ThreadSample sample : seen) {
      threads.add(describe(sample, safepoints));
    }
    addUnmounted(threads);
    if (process.isForReport()) {
      noteWhatKeepsItAlive();
    }
    return withHolds(confirmed(threads, seen));
  }

  // A thread whose wait cannot be read counts as alive, which may hide a deadlock but invents none.
  private ThreadSample describe(ThreadSample sample, Safepoints safepoints) {
    JavaThread thread = javaThreads.get(sample.tid());
    try {
      return thread == null
          ? sample.with(waitOfOther(sample, safepoints))
          : describe(sample, thread, waitOf(sample, thread, safepoints));
    } catch (UnreadableMemoryException e) {
      return sample.with(Wait.of(Wait.State.EXTERNAL, "the JVM"));
    }
  }

  private ThreadSample describe(ThreadSample sample, JavaThread thread, Wait wait) {
    // The stack of a thread that is running changes as it is read.
    boolean isStill = wait.state() != Wait.State.HOUSEKEEPING && !sample.frames().isEmpty();
    return new ThreadSample(
        sample.tid(),
        thread.name().isEmpty() ? sample.name() : Printable.of(thread.name()),
        wait,
        sample.holds(),
        isStill
            ? MixedStack.of(thread.stack(), sample.frames(), jvm.metadata, process)
            : sample.frames());
  }

  private Wait waitOf(ThreadSample sample, JavaThread thread, Safepoints safepoints) {
    Wait seen = sample.waiting();
    if (seen.state() == Wait.State.STOPPED || !seen.owners().isEmpty()) {
      return safepoints.explained(sample);
    }
    Wait stopped = safepoints.holdingUp();
    if (Safepoints.isAtBarrier(sample)) {
      // It has woken from whatever wait its Java frames still show.
      return insideVm(sample, stopped);
    }
    Wait entering = waits.entering(thread);
    if (entering == null && Housekeeping.isIdle(thread, seen)) {
      return Wait.of(Wait.State.HOUSEKEEPING, "");
    }
    boolean inVm = thread.mode() == JavaThread.Mode.BLOCKED && Safepoints.sleepsInVm(sample);
    if (inVm && stopped != null) {
      return stopped;
    }
    Wait inJava = entering != null ? entering : waits.of(thread, seen);
    if (inJava != null) {
      return inJava;
    }
    return insideVm(sample, thread.mode() == JavaThread.Mode.ACTIVE ? null : stopped);
  }

  private static Wait waitOfOther(ThreadSample sample, Safepoints safepoints) {
    Wait seen = sample.waiting();
    if (seen.state() == Wait.State.STOPPED) {
      return seen;
    }
    if (Housekeeping.isLauncher(sample)) {
      return Wait.of(Wait.State.HOUSEKEEPING, "");
    }
    if (Safepoints.isVmThread(sample)) {
      return safepoints.ofVmThread(sample);
    }
    if (!seen.owners().isEmpty()) {
      return safepoints.explained(sample);
    }
    return Housekeeping.isCollectorOrTimer(sample)
        ? Wait.of(Wait.State.HOUSEKEEPING, "")
        : insideVm(sample, safepoints.holdingUp());
  }

  // It may be waiting for a collector or a compiler, which count as idle.
  private static Wait insideVm(ThreadSample sample, @Nullable Wait stopped) {
    if (sample.waiting().state() != Wait.State.BLOCKED || !Safepoints.sleepsInVm(sample)) {
      return sample.waiting();
    }
    return stopped != null ? stopped : Wait.of(Wait.State.EXTERNAL, "the JVM");
  }

  // The thread that ran main takes this name once main has returned.
  private void noteWhatKeepsItAlive() {
    for (JavaThread thread :
        jvm.threads.stream().anyMatch(each -> each.name().equals("DestroyJavaVM"))
            ? jvm.threads
            : List.<JavaThread>of()) {
      long holder = jvm.heap.reference(thread.platformObject(), "holder");
      if (!thread.stack().frames().isEmpty()
          && !jvm.heap.flag(holder == 0 ? thread.platformObject() : holder, "daemon")) {
        process.noteClue(Clue.of(Clue.Kind.KEEPS_ALIVE, thread.tid(), 0, ""));
      }
    }
  }

  // Only those that wait for a thread or are waited for; there may be millions of others.
  private void addUnmounted(List<ThreadSample> threads) {
    Map<Long, Wait> unmounted = waits.ofUnmounted();
    Set<Integer> awaited = new HashSet<>();
    threads.forEach(thread -> awaited.addAll(thread.waiting().owners()));
    unmounted.values().forEach(wait -> awaited.addAll(wait.owners()));
    unmounted.forEach(
        (object, wait) -> {
          int tid = waits.tidOf(object);
          if (tid < 0 && (awaited.contains(tid) || !wait.owners().isEmpty())) {
            String name = Printable.of(jvm.threadName(object));
            JavaThread thread =
                new JavaThread(
                    0,
                    tid,
                    name,
                    JavaThread.Mode.BLOCKED,
                    object,
                    object,
                    waits.frozenStack(object));
            javaThreads.put(tid, thread);
            threads.add(
                new ThreadSample(
                    tid,
                    name,
                    wait,
                    List.of(),
                    MixedStack.of(thread.stack(), List.of(), jvm.metadata, process)));
          }
        });
  }

  /**
   * The kernel vouches that a thread slept throughout the probe. Where it cannot, because the JVM
   * polls or the thread is virtual, the wait must read the same again after a pause.
   */
  private List<ThreadSample> confirmed(List<ThreadSample> threads, List<ThreadSample> seen) {
    Set<Integer> doubtful = new HashSet<>();
    for (int i = 0; i < threads.size(); i++) {
      Wait wait = threads.get(i).waiting();
      if (wait.state() == Wait.State.BLOCKED
          && wait.resource() != JavaResources.SAFEPOINT
          && wait.resource() != JavaResources.EXIT
          && (i >= seen.size() || seen.get(i).waiting().state() != Wait.State.BLOCKED)) {
        doubtful.add(threads.get(i).tid());
      }
    }
    if (doubtful.isEmpty()) {
      return threads;
    }
    process.view().pause(SECOND_READ_NANOS);
    layout.memory().refresh(process.memory());
    Map<Integer, Wait> again = new Survey(process, layout).waitsNow(doubtful);
    return threads.stream()
        .map(
            thread ->
                doubtful.contains(thread.tid()) && !thread.waiting().equals(again.get(thread.tid()))
                    ? thread.with(Wait.of(Wait.State.RUNNING, ""))
                    : thread)
        .toList();
  }

  private Map<Integer, Wait> waitsNow(Set<Integer> tids) {
    Map<Integer, Wait> now = new HashMap<>();
    waits.ofUnmounted().forEach((object, wait) -> now.put(waits.tidOf(object), wait));
    for (JavaThread thread : jvm.threads) {
      if (tids.contains(thread.tid())) {
        Wait entering = waits.entering(thread);
        Wait wait =
            entering != null ? entering : waits.of(thread, Wait.of(Wait.State.EXTERNAL, ""));
        if (wait != null) {
          now.put(thread.tid(), wait);
        }
      }
    }
    return now;
  }

  private List<ThreadSample> withHolds(List<ThreadSample> threads) {
    Map<Integer, List<ThreadSample>> waiters = new HashMap<>();
    for (ThreadSample thread : threads) {
      for (int owner : thread.waiting().owners()) {
        waiters.computeIfAbsent(owner, unused -> new ArrayList<>()).add(thread);
      }
    }
    return threads.stream()
        .map(
            sample -> {
              JavaThread thread = javaThreads.get(sample.tid());
              return thread == null
                  ? sample
                  : new ThreadSample(
                      sample.tid(),
                      sample.name(),
                      sample.waiting(),
                      JavaHolds.of(
                          sample,
                          thread,
                          waiters.getOrDefault(sample.tid(), List.of()),
                          process.image()),
                      sample.frames());
            })
        .toList();
  }
}
