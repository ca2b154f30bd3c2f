package org.initwatch.rules;

import java.util.List;
import java.util.Optional;
import org.initwatch.event.Resource;

/** Advice for cycles through a JVM's own locks, which a program cannot simply take in order. */
final class JvmAdvice {
  private JvmAdvice() {}

  /** For a cycle through these resources; empty where the rule's own fix applies. */
  static Optional<String> fix(List<Resource> cycle) {
    if (cycle.contains(Resource.JAVA_LIBRARY_LOCK) && cycle.contains(Resource.JAVA_CLASS)) {
      return Optional.of(
          "use no class from JNI_OnLoad whose initialiser loads a library; hand the library what it needs after the load");
    }
    if (cycle.size() > 1 && cycle.stream().allMatch(resource -> resource == Resource.JAVA_CLASS)) {
      return Optional.of(
          "move the static fields that need the other class into a holder class of their own");
    }
    return Optional.empty();
  }

  /** A workaround for a cycle through the initialisation of a class, or empty. */
  static String tryNow(List<Resource> cycle, String className) {
    // An initialiser that waits for a thread or a task hangs however early it runs.
    boolean isRace =
        cycle.size() > 1
            && !cycle.contains(Resource.THREAD)
            && !cycle.contains(Resource.JAVA_TASK)
            && !cycle.contains(Resource.CONDITION);
    return isRace && !className.isEmpty()
        ? "Class.forName(\"" + className + "\") in main, before any other thread starts"
        : "";
  }
}
