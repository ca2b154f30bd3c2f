package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.initwatch.process.ShimTables;
import org.jspecify.annotations.Nullable;

/**
 * What a forked child still has of its parent: where it was forked, and the other threads' frames.
 */
final class ForkRemains {
  private final Interpreters python;
  private final ShimTables.PythonFork recorded;
  private @Nullable List<PyThread> threads;

  ForkRemains(Interpreters python) {
    this.python = python;
    this.recorded = python.process().shimTables().pythonFork();
  }

  /** Whether the shim saw the fork. */
  boolean isRecorded() {
    return !recorded.calls().isEmpty() || !recorded.leftBehind().isEmpty();
  }

  boolean mayHaveLostThreads() {
    return python.process().isForkAmongThreads();
  }

  /** Python frees their states, but never unwinds their frames. */
  List<PyThread> threads() {
    if (threads == null) {
      List<PyThread> found = new ArrayList<>();
      for (ShimTables.LeftThread left : recorded.leftBehind()) {
        List<PyFrame> frames = python.frames().ofLostThread(left.frame());
        found.add(new PyThread(-1 - found.size(), left.handle(), List.of(), frames));
      }
      threads = found;
    }
    return threads;
  }

  Optional<PyThread> withHandle(long handle) {
    return threads().stream()
        .filter(thread -> thread.handle() == handle)
        .reduce((earlier, later) -> later);
  }

  /** Empty in a process that is no fork. Without the shim, only multiprocessing's is known. */
  List<SourceStack.Call> site(@Nullable PyThread first) {
    if (!isRecorded()) {
      return first == null
          ? List.of()
          : Calls.of(
              first.knownFrames().stream()
                  .dropWhile(frame -> !frame.code().is("multiprocessing/popen_fork.py", "_launch"))
                  .toList());
    }
    return recorded.calls().stream()
        .flatMap(call -> unlessDamaged(() -> callAt(call)).stream())
        .toList();
  }

  private SourceStack.Call callAt(ShimTables.ForkCall call) {
    PyCode code = python.frames().code(call.code());
    return new SourceStack.Call(code.file(), code.name(), code.lineAt((int) call.offset()), 0, "");
  }
}
