package org.initwatch.agent.start;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The main class and its arguments, as the JVM keeps them: joined by spaces. */
final class JavaCommand {
  private JavaCommand() {}

  static List<String> words() {
    return List.of(System.getProperty("sun.java.command", "").split(" ", -1));
  }

  /** The executor's id, or null if this is no executor of Spark's. */
  static @Nullable String sparkExecutor(List<String> words) {
    int option = words.indexOf("--executor-id");
    return option > 0 && option + 1 < words.size() && words.get(0).startsWith("org.apache.spark.")
        ? words.get(option + 1)
        : null;
  }
}
