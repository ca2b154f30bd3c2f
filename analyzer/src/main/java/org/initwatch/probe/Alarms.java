package org.initwatch.probe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Event;
import org.initwatch.event.Signals;
import org.initwatch.event.Wait;
import org.initwatch.process.KernelTimers;
import org.initwatch.process.KernelTimers.Listed;
import org.initwatch.process.ProcessView;
import org.initwatch.process.ShimState;
import org.initwatch.process.ShimTables;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Stacks;

/**
 * Tells whether a timer's handler is still to come. Test drivers and watchdogs end a cycle that
 * way, so a cycle is not final before then.
 */
final class Alarms {
  /** For the handler to do its work. */
  private static final long GRACE = 700_000_000;

  /** A repeating timer has had its chance after this many ticks in which nothing moved. */
  private static final int IDLE_TICKS = 5;

  private static final long SHORTEST_IDLE = 2_000_000_000L;
  private static final int[] SIGNAL_OF_INTERVAL_TIMER = {Signals.ALARM, 26, 27};

  /** glibc starts a thread for the program's function when this one arrives. */
  private static final int SIGNAL_FOR_THREAD = 32;

  private final Map<ShimTables.Timer, Long> cpuAtFirstSight = new HashMap<>();
  private List<Object> lastState = List.of();
  private long unmovedSince;

  /**
   * Call this for each look that would otherwise end in a verdict.
   *
   * @param handled the signals that a handler or a waiting thread would act on
   */
  boolean areSet(
      ProbedProcess process,
      Event.Snapshot snapshot,
      Set<Integer> stuck,
      long handled,
      Map<Integer, ShimState> states) {
    ProcessView view = process.view();
    List<Listed> listed = view.timers().listed();
    long acted = handled | Signals.of(SIGNAL_FOR_THREAD);
    if (!process.shimTables().exist()) {
      return mayBeSetUnseen(process, snapshot, listed, acted);
    }
    int ownPid = view.status(view.pid()).ownId();
    long now = view.nanoTime();
    List<Object> state = new ArrayList<>();
    long idleLimit = 0;
    for (ShimTables.Timer timer : process.shimTables().timers()) {
      for (Listed kind :
          timer.pid() == ownPid ? kindsOf(timer, view.timers(), listed) : List.<Listed>of()) {
        if (!Signals.has(acted, kind.signal())) {
          continue;
        }
        if (kind.countsCpuTime()) {
          // One that repeats is a profiler's.
          if (timer.interval() == 0 && usesCpu(snapshot) && hasCpuTimeLeft(process, timer)) {
            return true;
          }
        } else if ((!isRenewed(timer) && now - timer.setAt() < timer.delay() + GRACE)
            || (timer.interval() == 0 && runsHandler(snapshot, stuck))) {
          return true;
        } else if (timer.interval() > 0 || isRenewed(timer)) {
          long period = timer.interval() > 0 ? timer.interval() : timer.delay();
          long ticks = IDLE_TICKS * Math.min(period, Long.MAX_VALUE / IDLE_TICKS);
          idleLimit = Math.max(idleLimit, Math.max(SHORTEST_IDLE, ticks));
          state.add(handlerData(process, kind.signal(), stuck.size() == snapshot.threads().size()));
        }
      }
    }
    state.add(
        stuck.stream()
            .sorted()
            .map(tid -> List.of(tid, states.getOrDefault(tid, ShimState.NONE)))
            .toList());
    unmovedSince = state.equals(lastState) ? unmovedSince : now;
    lastState = state;
    return now - unmovedSince < idleLimit;
  }

  private static boolean mayBeSetUnseen(
      ProbedProcess process, Event.Snapshot snapshot, List<Listed> listed, long acted) {
    boolean mayBe =
        listed.stream()
                .anyMatch(timer -> !timer.countsCpuTime() && Signals.has(acted, timer.signal()))
            || (Signals.has(acted, Signals.ALARM) && process.view().timers().mayHaveAlarm());
    if (mayBe) {
      process.noteLimit(
          snapshot.name()
              + " is deadlocked unless an alarm is set, whose handler may end the wait. Only the shim can tell: start it under initwatch run or record. With --timeout, the report shows its threads.");
    }
    return mayBe;
  }

  private static boolean usesCpu(Event.Snapshot snapshot) {
    return snapshot.threads().stream()
        .map(thread -> thread.waiting().state())
        .anyMatch(
            state ->
                state == Wait.State.RUNNING
                    || state == Wait.State.SPINNING
                    || state == Wait.State.POLLING);
  }

  private static boolean runsHandler(Event.Snapshot snapshot, Set<Integer> stuck) {
    return snapshot.threads().stream()
        .filter(thread -> !stuck.contains(thread.tid()))
        .anyMatch(thread -> Stacks.isInSignalHandler(thread.frames()));
  }

  // glibc's handle is the kernel's id, except in old versions and for a timer that starts a thread.
  private static List<Listed> kindsOf(
      ShimTables.Timer timer, KernelTimers kernel, List<Listed> listed) {
    if (timer.slot() < ShimTables.INTERVAL_TIMERS) {
      return List.of(new Listed(0, SIGNAL_OF_INTERVAL_TIMER[timer.slot()], timer.slot() > 0));
    }
    if (!kernel.areListed()) {
      return List.of(new Listed(0, SIGNAL_FOR_THREAD, false));
    }
    boolean isId = timer.handle() >= 0 && timer.handle() < 1 << 20;
    return listed.stream().filter(each -> !isId || each.id() == timer.handle()).toList();
  }

  private boolean hasCpuTimeLeft(ProbedProcess process, ShimTables.Timer timer) {
    long used = process.view().userNanos();
    return used - cpuAtFirstSight.computeIfAbsent(timer, unused -> used) < timer.delay() + GRACE;
  }

  // One that was set again after it had fired repeats in effect. A watchdog is set again before.
  private static boolean isRenewed(ShimTables.Timer timer) {
    return timer.interval() == 0 && timer.pause() >= 0 && timer.pause() < GRACE;
  }

  // A handler that counts its ticks may be counting towards a limit. Live threads change the heap.
  private static long handlerData(ProbedProcess process, int signal, boolean withHeap) {
    LoopMemory memory =
        new LoopMemory(process, 0).dataOf(process.objectAt(process.shimTables().handlerOf(signal)));
    return (withHeap ? memory.heap() : memory).hash();
  }
}
