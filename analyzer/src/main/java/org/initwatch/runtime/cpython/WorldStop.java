package org.initwatch.runtime.cpython;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.jspecify.annotations.Nullable;

/**
 * Without the GIL, a collection or a fork first stops every thread that is running Python code. One
 * that sleeps in C without having let go of the interpreter holds that up.
 */
final class WorldStop {
  private static final int ATTACHED = 1;
  private static final int SUSPENDED = 2;

  // In struct _stoptheworld_state, which begins with the mutex that orders its requesters.
  private static final int REQUESTED = 1;
  private static final int STOP_EVENT = 4;
  private static final int REQUESTER = 16;

  private final Interpreters python;
  private final PyObjects objects;
  private final Map<PyThread, Sleep> sleeps;

  WorldStop(Interpreters python, Map<PyThread, Sleep> sleeps) {
    this.python = python;
    this.objects = python.objects();
    this.sleeps = sleeps;
  }

  /** Null if the thread's sleep has nothing to do with it. */
  @Nullable Wait waitOf(PyThread thread, Sleep sleep) {
    if (!objects.layout().isFreeThreaded()) {
      return null;
    }
    if (isRequester(thread, sleep)) {
      long interpreter = interpreterOf(thread.states().get(0));
      return waitFor(
          PythonResources.WORLD_STOP,
          sleep,
          others(thread, interpreter).filter(other -> is(other, ATTACHED)).toList());
    }
    for (long state : thread.states()) {
      if (sleep.parkedOn() == attachmentOf(state)) {
        return waitFor(PythonResources.WORLD_START, sleep, requesterFor(thread, state));
      }
    }
    List<PyThread> earlier = requesterAt(sleep.parkedOn()).stream().toList();
    return sleep.isTimed() ? null : waitFor(PythonResources.WORLD_START, sleep, earlier);
  }

  private static @Nullable Wait waitFor(Resource resource, Sleep sleep, List<PyThread> owners) {
    return owners.isEmpty()
        ? null
        : new Wait(
            Wait.State.BLOCKED,
            resource,
            sleep.parkedOn(),
            owners.stream().map(PyThread::tid).toList(),
            "");
  }

  // It waits a millisecond at a time, for ever.
  private boolean isRequester(PyThread thread, Sleep sleep) {
    return sleep.isTimed()
        && requesterAt(sleep.parkedOn() - STOP_EVENT).filter(thread::equals).isPresent();
  }

  private Optional<PyThread> requesterAt(long address) {
    return objects
        .memory()
        .tryBytes(address, REQUESTER + Long.BYTES)
        .filter(bytes -> address % Long.BYTES == 0 && bytes.get(REQUESTED) == 1)
        .flatMap(bytes -> python.withState(bytes.getLong(REQUESTER)));
  }

  // Once the world has stopped, the requester is the one thread that is not suspended.
  private List<PyThread> requesterFor(PyThread suspended, long state) {
    List<PyThread> awake =
        others(suspended, interpreterOf(state)).filter(other -> !is(other, SUSPENDED)).toList();
    return awake.size() == 1
        ? awake
        : awake.stream()
            .filter(other -> sleeps.containsKey(other))
            .filter(other -> isRequester(other, Objects.requireNonNull(sleeps.get(other))))
            .toList();
  }

  private Stream<PyThread> others(PyThread thread, long interpreter) {
    return python.threads().stream()
        .filter(other -> !other.equals(thread))
        .filter(other -> other.states().stream().anyMatch(it -> interpreterOf(it) == interpreter));
  }

  private long interpreterOf(long state) {
    return objects.word(state, Field.THREAD_INTERPRETER);
  }

  private boolean is(PyThread thread, int attachment) {
    return thread.states().stream()
        .anyMatch(state -> objects.memory().integer(attachmentOf(state)) == attachment);
  }

  private long attachmentOf(long state) {
    PythonLayout layout = objects.layout();
    return state + layout.of(Field.THREAD_STATUS) + layout.of(Field.STATUS_ATTACHMENT);
  }
}
