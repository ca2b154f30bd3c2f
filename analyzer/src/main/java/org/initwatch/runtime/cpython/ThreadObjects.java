package org.initwatch.runtime.cpython;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code Thread} objects of the {@code threading} module. */
final class ThreadObjects {
  static final String THREADING = "threading.py";

  /** The event that a join waits for lies this near to the start of a thread's handle. */
  private static final int HANDLE_BYTES = 96;

  private final Interpreters python;
  private final PyObjects objects;
  private final PyDicts dicts;
  private @Nullable Map<Long, Long> byHandle;

  ThreadObjects(Interpreters python) {
    this.python = python;
    this.objects = python.objects();
    this.dicts = python.dicts();
  }

  /** Empty for a thread that {@code threading} did not start, other than the main one. */
  String nameOf(PyThread thread) {
    long object = startedAs(thread);
    if (object == 0 && !thread.isLost()) {
      object = active().getOrDefault(thread.handle(), 0L);
    }
    return objects.is(object, "_DummyThread") ? "" : objects.text(dicts.attribute(object, "_name"));
  }

  /** The thread whose end a wait is for. */
  Optional<PyThread> joinedBy(PyThread waiter, Sleep sleep) {
    PyFrame top = waiter.top();
    if (top == null || !top.code().isIn(THREADING)) {
      return Optional.empty();
    }
    Stream<Long> candidates =
        top.code().name().equals("_shutdown")
            ? active().values().stream()
            : Stream.of(top.variable("self"));
    return candidates
        .filter(thread -> endsWith(thread, sleep))
        .findFirst()
        .flatMap(thread -> python.withHandle(objects.number(dicts.attribute(thread, "_ident"))));
  }

  private boolean endsWith(long thread, Sleep sleep) {
    Map<String, Long> attributes = dicts.attributes(thread);
    long handle =
        attributes.getOrDefault("_os_thread_handle", attributes.getOrDefault("_handle", 0L));
    return objects.is(handle, "_thread._ThreadHandle")
        ? Long.compareUnsigned(sleep.parkedOn() - objects.bodyWord(handle, 0), HANDLE_BYTES) < 0
        : sleep.isOn(attributes.getOrDefault("_tstate_lock", 0L));
  }

  private static long startedAs(PyThread thread) {
    return thread.knownFrames().stream()
        .filter(frame -> frame.code().is(THREADING, "_bootstrap_inner"))
        .mapToLong(frame -> frame.variable("self"))
        .findFirst()
        .orElse(0);
  }

  // Any frame of the module leads to its table. A process with none has only its main thread.
  private Map<Long, Long> active() {
    if (byHandle == null) {
      Map<Long, Long> found = new LinkedHashMap<>();
      python.threads().stream()
          .flatMap(thread -> thread.knownFrames().stream())
          .filter(frame -> frame.code().isIn(THREADING))
          .map(PyFrame::globals)
          .distinct()
          .map(globals -> dicts.entries(dicts.byName(globals).getOrDefault("_active", 0L)))
          .forEach(table -> table.forEach((key, thread) -> found.put(objects.number(key), thread)));
      byHandle = found;
    }
    return byHandle;
  }
}
