package org.initwatch.runtime.cpython;

import java.util.List;
import org.initwatch.event.Resource;
import org.initwatch.finding.Cause;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.jspecify.annotations.Nullable;

/** What to change, in terms that a Python programmer can act on. */
final class PythonAdvice {
  private PythonAdvice() {}

  static @Nullable String fix(Situation situation) {
    List<Resource> awaited = situation.awaited();
    if (situation.rule() == RuleId.FORK_INHERITED || situation.cause() == Cause.Kind.FORK) {
      return situation.runsScript()
          ? "start workers with spawn or forkserver, as with multiprocessing.get_context(\"spawn\") or a DataLoader's multiprocessing_context; or fork before any thread starts"
          : null;
    }
    if (situation.runsScript() && situation.cause() == Cause.Kind.KEPT_ALIVE) {
      return "tell the thread to stop before the script ends, or start it with daemon=True";
    }
    if (situation.runsScript() && situation.cause() == Cause.Kind.DEAD_CHILD) {
      return "find why the worker died; multiprocessing.Pool never notices, but a ProcessPoolExecutor raises an error";
    }
    if (situation.runsScript()
        && awaited.stream()
            .map(Resource::kind)
            .toList()
            .containsAll(List.of(Resource.Kind.CHILD, Resource.Kind.ROOM))) {
      return "read what the child sends before waiting for it: get() before join(), or communicate() in place of wait()";
    }
    if (awaited.contains(PythonResources.GIL) && situation.rule() != RuleId.STATIC_GIVES_UP) {
      return aboutTheGil(situation);
    }
    if (awaited.contains(PythonResources.WORLD_STOP)) {
      return "let go of the interpreter before waiting in C, with Py_BEGIN_ALLOW_THREADS, as one would of the GIL; or use a PyMutex, which does so itself";
    }
    if (awaited.contains(PythonResources.IMPORT) || awaited.contains(PythonResources.IMPORT_LOCK)) {
      return "wait for no thread or lock while a module is being imported; move that work into a function that is called afterwards";
    }
    if (awaited.equals(List.of(PythonResources.FUTURE))) {
      return "wait for no task of a pool from inside that pool; use a second pool, or more workers";
    }
    if (awaited.containsAll(List.of(PythonResources.QUEUE_TASKS, PythonResources.QUEUE_ITEM))) {
      return "the worker is idle, yet an item is not done: call task_done() once for every get(), in a finally block";
    }
    if (awaited.size() > 1 && awaited.stream().allMatch(PythonResources.UNOWNED_LOCK::equals)) {
      return "take these locks in one order everywhere";
    }
    if (awaited.equals(List.of(PythonResources.LOCK)) && situation.rule() == RuleId.SELF_WAIT) {
      return "release the lock before this call, or make it a threading.RLock";
    }
    return null;
  }

  private static @Nullable String aboutTheGil(Situation situation) {
    List<Resource> awaited = situation.awaited();
    if (awaited.contains(Resource.LOADER_LIST_LOCK)
        && (situation.hasHappened() || situation.runsScript())) {
      return "run no Python code in a dl_iterate_phdr callback; read /proc/self/maps instead";
    }
    return awaited.contains(Resource.LOADER_LOCK)
        ? "call no Python from a library's constructor or destructor, where the loader lock is held"
        : "release the GIL around this call, with Py_BEGIN_ALLOW_THREADS or py::gil_scoped_release; from ctypes, use CDLL in place of PyDLL";
  }
}
