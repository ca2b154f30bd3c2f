package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.initwatch.process.Mappings;
import org.initwatch.process.PagedMemory;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.glibc.ThreadBlocks;
import org.jspecify.annotations.Nullable;

/** A process's interpreters and their threads, for the length of one look. */
final class Interpreters {
  private static final int LIST_LIMIT = 1 << 14;
  private static final int REREADS = 3;

  private final ProbedProcess process;
  private final PythonBinary binary;
  private final PagedMemory memory;
  private final PyObjects objects;
  private final PyDicts dicts;
  private final PyFrames frames;
  private final List<Long> interpreters;
  private final Map<Long, Long> handlesByState = new LinkedHashMap<>();
  private @Nullable Map<Integer, PyThread> threads;

  Interpreters(ProbedProcess process, PythonBinary binary, PythonLayout layout) {
    this.process = process;
    this.binary = binary;
    memory = new PagedMemory(process.memory());
    objects = new PyObjects(memory, layout);
    dicts = new PyDicts(objects);
    frames = new PyFrames(objects);
    interpreters =
        chain(objects.word(binary.runtime(), Field.FIRST_INTERPRETER), Field.INTERPRETER_NEXT);
    for (long interpreter : interpreters) {
      for (long state :
          chain(objects.word(interpreter, Field.INTERPRETER_THREADS), Field.THREAD_NEXT)) {
        if (objects.word(state, Field.THREAD_INTERPRETER) != interpreter) {
          throw new DamagedObjectException();
        }
        handlesByState.put(state, objects.word(state, Field.THREAD_HANDLE));
      }
    }
  }

  private List<Long> chain(long first, Field next) {
    List<Long> links = new ArrayList<>();
    for (long at = first; at != 0; at = objects.word(at, next)) {
      links.add(at);
      PyObjects.count(links.size(), LIST_LIMIT);
    }
    return links;
  }

  ProbedProcess process() {
    return process;
  }

  PythonBinary binary() {
    return binary;
  }

  PyObjects objects() {
    return objects;
  }

  PyDicts dicts() {
    return dicts;
  }

  PyFrames frames() {
    return frames;
  }

  /** Their addresses. */
  List<Long> all() {
    return interpreters;
  }

  Collection<PyThread> threads() {
    return byTid().values();
  }

  @Nullable PyThread thread(int tid) {
    return byTid().get(tid);
  }

  Optional<PyThread> withHandle(long handle) {
    return threads().stream().filter(thread -> thread.handle() == handle).findFirst();
  }

  Optional<PyThread> withState(long state) {
    return threads().stream().filter(thread -> thread.states().contains(state)).findFirst();
  }

  /** That of the live thread with this {@code pthread_t}; otherwise zero or less. */
  int idOfThread(long handle) {
    return ThreadBlocks.on(process.architecture()).threadWith(memory, handle);
  }

  private Map<Integer, PyThread> byTid() {
    if (threads == null) {
      Map<Integer, PyThread> found = new LinkedHashMap<>();
      handlesByState.forEach(
          (state, recorded) -> {
            List<PyFrame> stack = framesOf(state);
            long handle = stack == null || stack.isEmpty() ? recorded : runnerOf(stack, recorded);
            int tid = idOfThread(handle);
            if (tid > 0) {
              found.merge(
                  tid, new PyThread(tid, handle, List.of(state), stack), Interpreters::join);
            }
          });
      threads = found;
    }
    return threads;
  }

  private @Nullable List<PyFrame> framesOf(long state) {
    for (int attempt = 0; attempt < (process.isForReport() ? REREADS : 1); attempt++) {
      if (attempt > 0) {
        memory.refresh(process.memory());
      }
      Optional<List<PyFrame>> stack = unlessDamaged(() -> frames.ofThread(state));
      if (stack.isPresent()) {
        return stack.get();
      }
    }
    return null;
  }

  // Python 3.12 runs a subinterpreter on the state of the thread that made it. A thread's block is
  // at the top of its stack.
  private long runnerOf(List<PyFrame> stack, long recorded) {
    long place = placeOf(stack);
    Mappings.Mapping mapping = interpreters.size() > 1 ? process.mappings().at(place) : null;
    return mapping == null
        ? recorded
        : handlesByState.values().stream()
            .filter(handle -> place < handle && handle < mapping.end())
            .min(Long::compare)
            .orElse(recorded);
  }

  private static long placeOf(List<PyFrame> stack) {
    return stack.isEmpty() ? 0 : stack.get(stack.size() - 1).entry();
  }

  private static PyThread join(PyThread one, PyThread other) {
    List<PyFrame> stack =
        Stream.of(one.knownFrames(), other.knownFrames())
            .sorted(Comparator.comparingLong(Interpreters::placeOf))
            .flatMap(List::stream)
            .toList();
    return new PyThread(
        one.tid(),
        one.handle(),
        Stream.concat(one.states().stream(), other.states().stream()).toList(),
        one.frames() == null || other.frames() == null ? null : stack);
  }
}
