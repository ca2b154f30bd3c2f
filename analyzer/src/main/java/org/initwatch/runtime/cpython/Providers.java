package org.initwatch.runtime.cpython;

import java.util.List;
import java.util.function.Predicate;
import org.initwatch.event.Clue;
import org.initwatch.event.Resource;

/** Notes the threads that could end a wait on a future, a queue or an event, which has no owner. */
final class Providers {
  private final Interpreters python;
  private final Variables variables;

  Providers(Interpreters python) {
    this.python = python;
    this.variables = new Variables(python);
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
    return those(
            Clue.Kind.PROVIDER,
            waiter,
            frame ->
                awaited.address() != 0
                    && !PythonFiles.of(frame.code().file()).isSupport()
                    && variables.of(frame).containsKey(awaited.address()))
        .stream()
        .filter(clue -> clue.subject() != waiter.tid())
        .toList();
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
