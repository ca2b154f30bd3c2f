package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.util.List;
import java.util.Optional;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.Memory;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Stacks;

/** Reads CPython's threads from its memory. It runs no code in the process, which may be frozen. */
final class CPythonProbe implements RuntimeProbe {
  private static final int ATTEMPTS = 2;

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    PythonBinary binary = PythonBinary.in(process);
    if (binary == null) {
      return threads;
    }
    Memory memory = process.memory();
    PythonLayout layout = unlessDamaged(() -> binary.layout(memory)).orElse(null);
    // The list of threads changes whenever one starts or ends.
    for (int attempt = 0; layout != null && attempt < ATTEMPTS; attempt++) {
      Optional<List<ThreadSample>> described =
          unlessDamaged(
              () ->
                  new PythonSurvey(new Interpreters(process, binary, layout), threads).describe());
      if (described.isPresent()) {
        return described.get();
      }
    }
    if (process.isForReport()) {
      boolean isUnknown = unlessDamaged(() -> binary.layout(memory) == null).orElse(false);
      process.noteLimit(
          "the stacks of %s are native only: %s"
              .formatted(
                  unlessDamaged(() -> binary.describe(memory)).orElse("Python"),
                  isUnknown
                      ? "Python's frames are read for CPython 3.%d to 3.%d"
                          .formatted(PythonLayout.OLDEST, PythonLayout.NEWEST)
                      : "its list of threads could not be read"));
    }
    return UnknownPython.describe(memory, binary, threads);
  }

  @Override
  public OwnSignals ownSignals(ProbedProcess process, List<ThreadSample> threads) {
    PythonBinary binary = PythonBinary.in(process);
    if (binary == null) {
      return OwnSignals.NONE;
    }
    // A handler in Python runs only once the main thread is back in the interpreter. Those for
    // faults are faulthandler's.
    String python = binary.object().path();
    boolean runsHandlers = runsHandlers(threads.get(0), python);
    return new OwnSignals(
        Signals.those(
            Signals.FAULTS | (runsHandlers ? 0 : Signals.TERMINATION),
            signal -> List.of("", python).contains(process.handlerModule(signal))),
        0);
  }

  @Override
  public boolean hasOwnHandler(ProbedProcess process, int signal) {
    PythonBinary binary = PythonBinary.in(process);
    Memory memory = process.memory();
    return binary != null
        && unlessDamaged(() -> binary.layout(memory))
            .filter(
                layout ->
                    HandlerTable.hasFunctionFor(signal, binary, new PyObjects(memory, layout)))
            .isPresent();
  }

  private static boolean runsHandlers(ThreadSample main, String python) {
    Resource awaited = main.waiting().resource();
    return main.waiting().state() == Wait.State.PAUSED
        || ((awaited.language() == Language.PYTHON || awaited == Resource.THREAD)
            && Stacks.waitingModule(main.frames()).equals(python)
            && !Stacks.isCalledByLoader(main.frames()));
  }
}
