package org.initwatch.analysis.rules;

import java.util.Comparator;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;

/**
 * Chooses the thread of a cycle whose code should change, for deadlocks and hazards alike. Whoever
 * holds a loader lock or is initialising should not be the one to wait.
 */
enum Blame {
  /** It made no call that it could leave out. */
  NONE,
  /** It holds nothing that it chose to take. */
  BY_CHANCE,
  STARTS_OR_EXITS,
  HOLDS_LOCK,
  /** All of a script's threads wait while it does. */
  HOLDS_INTERPRETER,
  INITIALISES,
  LOADS_FOR_JAVA,
  HOLDS_LOADER_LOCK,
  WALKS_LIBRARIES;

  /** For a thread that another waits for. */
  static Blame forHolding(Resource held) {
    if (held == Resource.LOADER_LIST_LOCK) {
      return WALKS_LIBRARIES;
    }
    if (held == Resource.LOADER_LOCK) {
      return HOLDS_LOADER_LOCK;
    }
    return switch (held.kind()) {
      case INTERPRETER_LOCK -> HOLDS_INTERPRETER;
      case INITIALISATION -> INITIALISES;
      case GLOBAL_LOCK -> held.language() == Language.JAVA ? LOADS_FOR_JAVA : HOLDS_LOCK;
      case LOADER_LOCK, THREAD, TASK -> BY_CHANCE;
      default -> held == Resource.CONDITION_WAITERS ? BY_CHANCE : HOLDS_LOCK;
    };
  }

  /** The index of the thread that is most to blame; of equals, the first. */
  static int heaviest(int threads, IntFunction<Blame> blameOf) {
    return IntStream.range(0, threads)
        .boxed()
        .max(Comparator.comparing(blameOf::apply))
        .orElseThrow();
  }
}
