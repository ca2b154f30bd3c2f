package org.initwatch.runtime.cpython;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.initwatch.event.Clue;
import org.initwatch.event.Resource;

/** Notes the threads that could end a wait on a future, a queue or an event, which has no owner. */
final class Providers {
  private static final int PROVIDER_LIMIT = 64;

  private final Interpreters python;
  private final Variables variables;

  private final Map<Integer, Set<Long>> reach = new HashMap<>();

  Providers(Interpreters python, Variables variables) {
    this.python = python;
    this.variables = variables;
  }

  List<Clue> of(PyThread waiter, PythonWaits.Found awaited) {
    if (awaited.resource() == Resource.THREAD) {
      boolean isExiting =
          waiter.knownFrames().stream()
              .anyMatch(frame -> frame.code().is(ThreadObjects.THREADING, "_shutdown"));
      return isExiting && awaited.holder() != null
          ? List.of(Clue.of(Clue.Kind.KEEPS_ALIVE, awaited.holder().thread().tid(), 0, ""))
          : List.of();
    } else if (awaited.holder() != null || awaited.resource() == PythonResources.POOL_WORK) {
      return List.of();
    } else if (awaited.resource() == PythonResources.FUTURE) {
      // A task that has not begun needs one of the busy workers.
      List<Clue> runner =
          those(
              Clue.Kind.RUNNER,
              waiter,
              frame -> runsTask(frame) && futureOf(frame) == awaited.address());
      return runner.isEmpty() ? those(Clue.Kind.PROVIDER, waiter, Providers::runsTask) : runner;
    }
    return python.threads().stream()
        .filter(
            thread ->
                !thread.equals(waiter)
                    && awaited.address() != 0
                    && reachOf(thread).contains(awaited.address()))
        .map(thread -> Clue.of(Clue.Kind.PROVIDER, waiter.tid(), thread.tid(), ""))
        .limit(PROVIDER_LIMIT)
        .toList();
  }

  // Of a function that calls itself, the innermost call will do.
  private Set<Long> reachOf(PyThread thread) {
    return reach.computeIfAbsent(
        thread.tid(),
        unused -> {
          Set<Long> objects = new HashSet<>();
          Set<PyCode> seen = new HashSet<>();
          for (PyFrame frame : thread.knownFrames()) {
            if (seen.add(frame.code()) && !PythonFiles.of(frame.code().file()).isSupport()) {
              objects.addAll(variables.of(frame).keySet());
            }
          }
          return objects;
        });
  }

  private List<Clue> those(Clue.Kind kind, PyThread waiter, Predicate<PyFrame> sign) {
    return python.threads().stream()
        .filter(thread -> thread.knownFrames().stream().anyMatch(sign))
        .map(thread -> Clue.of(kind, waiter.tid(), thread.tid(), ""))
        .toList();
  }

  private static boolean runsTask(PyFrame frame) {
    return frame.code().is("concurrent/futures/thread.py", "run");
  }

  private long futureOf(PyFrame frame) {
    return python.dicts().attribute(frame.variable("self"), "future");
  }
}
