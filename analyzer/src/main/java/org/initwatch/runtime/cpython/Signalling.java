package org.initwatch.runtime.cpython;

import java.util.Map;
import org.initwatch.event.Resource;

/** Names the queue, event or future behind a wait on one of the standard library's own locks. */
final class Signalling {
  private static final Map<String, Resource> BY_FUNCTION =
      Map.of(
          "queue.py get", PythonResources.QUEUE_ITEM,
          "queue.py put", PythonResources.QUEUE_ROOM,
          "queue.py join", PythonResources.QUEUE_TASKS,
          "threading.py acquire", PythonResources.SEMAPHORE,
          "threading.py _wait", PythonResources.BARRIER,
          "threading.py _enter", PythonResources.BARRIER,
          "concurrent/futures/_base.py result", PythonResources.FUTURE,
          "concurrent/futures/_base.py exception", PythonResources.FUTURE,
          "multiprocessing/pool.py wait", PythonResources.POOL_RESULT,
          "multiprocessing/pool.py next", PythonResources.POOL_RESULT);

  /** The object is zero where there are several. */
  record Awaited(Resource resource, long object) {}

  private Signalling() {}

  /** For a thread that waits in {@code Condition.wait}. The outermost known frame says most. */
  static Awaited behindCondition(Interpreters python, PyThread thread) {
    Awaited awaited = new Awaited(PythonResources.CONDITION, 0);
    for (PyFrame frame : thread.knownFrames()) {
      PythonFiles.Source source = PythonFiles.of(frame.code().file());
      String function = frame.code().name();
      long self = frame.variable("self");
      Resource resource = BY_FUNCTION.get(source.shortPath() + " " + function);
      if (!source.isSupport()) {
        break;
      } else if (resource != null) {
        return new Awaited(resource, self);
      } else if (frame.code().is(ThreadObjects.THREADING, "wait")) {
        boolean isEvent = python.dicts().attribute(self, "_flag") != 0;
        awaited = new Awaited(isEvent ? PythonResources.EVENT : PythonResources.CONDITION, self);
      } else if (source.isStandard("concurrent/futures/_base.py")) {
        return new Awaited(PythonResources.FUTURE, 0);
      }
    }
    return awaited;
  }

  /** For a thread that waits in {@code SimpleQueue.get}. */
  static Awaited behindSimpleQueue(PyFrame top, long queue) {
    boolean isPool =
        top.code().is("concurrent/futures/thread.py", "_worker")
            || top.code().isIn("multiprocessing/pool.py");
    return new Awaited(isPool ? PythonResources.POOL_WORK : PythonResources.QUEUE_ITEM, queue);
  }
}
