package org.initwatch.runtime.torch;

import com.google.auto.service.AutoService;
import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Clue;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;

/**
 * PyTorch. Its autograd engine runs a backward pass for each GPU on a thread of its own, and its
 * profiler has one tracer of Python at a time, whose results go to the thread that stops it.
 */
@AutoService(KnownRuntime.class)
public final class TorchRuntime implements KnownRuntime {
  private static final Pattern IN_BACKWARD =
      Pattern.compile(
          "c10d::Reducer::(autograd_hook|mark_variable_ready)|torch::autograd::(Engine::(evaluate_function|thread_main)|GraphTask::|AccumulateGrad::apply)");

  private static final Pattern COLLECTS_TRACE =
      Pattern.compile(
          "torch::profiler::impl::.*(PythonTracer::getEvents|ValueCache::trimPrefixes)");

  /** How the engine's functions begin, before they are demangled. */
  private static final String ENGINE = "_ZN5torch8autograd6Engine";

  @Override
  public RuntimeProbe newProbe() {
    return (process, threads) -> {
      if (process.isForReport()) {
        noteWorkers(process, threads);
      }
      return threads;
    };
  }

  @Override
  public boolean runsWhileStarterWaits(String function) {
    return IN_BACKWARD.matcher(function).find();
  }

  @Override
  public boolean hasOneCaller(String function) {
    return COLLECTS_TRACE.matcher(function).find();
  }

  private static void noteWorkers(ProbedProcess process, List<ThreadSample> threads) {
    List<ThreadSample> callers =
        threads.stream()
            .filter(thread -> isIn(thread, "execute_with_graph_task") && !isAtWork(thread))
            .toList();
    Clue.Kind kind = callers.size() == 1 ? Clue.Kind.RUNNER : Clue.Kind.PROVIDER;
    for (ThreadSample caller : callers) {
      threads.stream()
          .filter(
              thread ->
                  caller.waiting().resource() == Resource.CONDITION
                      && isIn(thread, "thread_init")
                      && isAtWork(thread))
          .forEach(worker -> process.noteClue(Clue.of(kind, caller.tid(), worker.tid(), "")));
    }
  }

  // A pass that has ended runs its callbacks, such as DDP's wait for its gradients.
  private static boolean isAtWork(ThreadSample thread) {
    return isIn(thread, "evaluate_function")
        || thread.frames().stream()
            .anyMatch(frame -> frame.function().contains("GraphTask20exec_post_processing"));
  }

  private static boolean isIn(ThreadSample thread, String method) {
    String prefix = ENGINE + method.length() + method;
    return thread.frames().stream().anyMatch(frame -> frame.function().startsWith(prefix));
  }
}
