package org.initwatch.runtime.cpython;

import java.util.List;
import java.util.Map;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.runtime.Naming;
import org.jspecify.annotations.Nullable;

/** What Python's threads wait for. */
final class PythonResources {
  static final Resource GIL = Resource.of("GIL", Resource.Kind.INTERPRETER_LOCK);
  static final Resource WORLD_STOP = Resource.of("PYTHON_WORLD_STOP", Resource.Kind.OTHER_THREADS);
  static final Resource WORLD_START =
      Resource.of("PYTHON_WORLD_START", Resource.Kind.OTHER_THREADS);
  static final Resource LOCK = python("LOCK", Resource.Kind.LOCK);
  static final Resource REENTRANT_LOCK = python("RLOCK", Resource.Kind.LOCK);
  static final Resource FILE_LOCK = python("FILE_LOCK", Resource.Kind.LOCK);
  static final Resource IMPORT = python("IMPORT", Resource.Kind.INITIALISATION);
  static final Resource IMPORT_LOCK = python("IMPORT_LOCK", Resource.Kind.GLOBAL_LOCK);

  /** One with no known owner, which may be in use as a signal. */
  static final Resource UNOWNED_LOCK = python("UNOWNED_LOCK", Resource.Kind.WAKE_UP);

  static final Resource INNER_LOCK = python("INNER_LOCK", Resource.Kind.WAKE_UP);
  static final Resource CONDITION = python("CONDITION", Resource.Kind.WAKE_UP);
  static final Resource EVENT = python("EVENT", Resource.Kind.WAKE_UP);
  static final Resource SEMAPHORE = python("SEMAPHORE", Resource.Kind.WAKE_UP);
  static final Resource BARRIER = python("BARRIER", Resource.Kind.WAKE_UP);
  static final Resource QUEUE_ITEM = python("QUEUE_ITEM", Resource.Kind.WAKE_UP);
  static final Resource QUEUE_ROOM = python("QUEUE_ROOM", Resource.Kind.WAKE_UP);
  static final Resource QUEUE_TASKS = python("QUEUE_TASKS", Resource.Kind.WAKE_UP);
  static final Resource FUTURE = python("FUTURE", Resource.Kind.WAKE_UP);
  static final Resource POOL_RESULT = python("POOL_RESULT", Resource.Kind.WAKE_UP);
  static final Resource POOL_WORK = python("POOL_WORK", Resource.Kind.WAKE_UP);

  /** The words before the article or the name, and the noun. */
  private static final Map<Resource, List<String>> NAMED =
      Map.ofEntries(
          Map.entry(LOCK, List.of("", "a", "Lock")),
          Map.entry(UNOWNED_LOCK, List.of("", "a", "Lock")),
          Map.entry(REENTRANT_LOCK, List.of("", "an", "RLock")),
          Map.entry(FILE_LOCK, List.of("the lock of ", "a", "buffered file")),
          Map.entry(IMPORT, List.of("the import of ", "a", "module")),
          Map.entry(CONDITION, List.of("", "a", "Condition")),
          Map.entry(EVENT, List.of("", "an", "Event")),
          Map.entry(SEMAPHORE, List.of("", "a", "Semaphore")),
          Map.entry(BARRIER, List.of("", "a", "Barrier")),
          Map.entry(QUEUE_ITEM, List.of("an item from ", "a", "queue")),
          Map.entry(QUEUE_ROOM, List.of("room in ", "a", "queue")),
          Map.entry(QUEUE_TASKS, List.of("task_done on ", "a", "queue")),
          Map.entry(FUTURE, List.of("the result of ", "a", "future")));

  private static final Map<Resource, String> NAMELESS =
      Map.of(
          GIL, "the GIL",
          WORLD_STOP, "all threads to stop (stop-the-world)",
          WORLD_START, "the end of a stop-the-world pause",
          IMPORT_LOCK, "the global import lock",
          INNER_LOCK, "a lock inside Python",
          POOL_RESULT, "a result from a pool",
          POOL_WORK, "work for its pool");

  private PythonResources() {}

  private static Resource python(String name, Resource.Kind kind) {
    return Resource.of("PYTHON_" + name, kind, Language.PYTHON);
  }

  static @Nullable String describe(Resource resource, String label) {
    List<String> words = NAMED.get(resource);
    return words == null
        ? NAMELESS.get(resource)
        : words.get(0) + Naming.resource(words.get(1), words.get(2), label);
  }
}
