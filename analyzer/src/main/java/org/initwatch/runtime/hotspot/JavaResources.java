package org.initwatch.runtime.hotspot;

import java.util.Map;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.event.Resource.Kind;
import org.initwatch.runtime.Naming;
import org.jspecify.annotations.Nullable;

/** What threads wait for in a JVM. */
final class JavaResources {
  static final Resource CLASS = Resource.of("JAVA_CLASS", Kind.INITIALISATION, Language.JAVA);
  static final Resource MONITOR = Resource.of("JAVA_MONITOR", Kind.OBJECT_LOCK, Language.JAVA);
  static final Resource LOCK = Resource.of("JAVA_LOCK", Kind.OBJECT_LOCK, Language.JAVA);
  static final Resource LIBRARY_LOCK =
      Resource.of("JAVA_LIBRARY_LOCK", Kind.GLOBAL_LOCK, Language.JAVA);
  static final Resource TASK = Resource.of("JAVA_TASK", Kind.TASK, Language.JAVA);
  static final Resource SAFEPOINT = Resource.of("JVM_SAFEPOINT", Kind.OTHER_THREADS);
  static final Resource EXIT = Resource.of("JVM_EXIT", Kind.EXIT);

  private static final Map<Resource, String> NOUNS =
      Map.of(
          CLASS, "class initialisation",
          MONITOR, "monitor",
          LOCK, "lock",
          TASK, "task",
          SAFEPOINT, "JVM safepoint");
  private static final Map<Resource, String> NAMELESS =
      Map.of(LIBRARY_LOCK, "the JDK's library lock", EXIT, "the JVM exit");

  private JavaResources() {}

  static @Nullable String describe(Resource resource, String label) {
    if (!label.isEmpty() && (resource == CLASS || resource == MONITOR)) {
      return (resource == CLASS ? "the initialisation of " : "the monitor of ") + label;
    }
    boolean goesByType =
        resource == LOCK
            || resource == TASK
            || resource == Resource.CONDITION
            || resource.kind() == Kind.LOCK;
    if (goesByType && HotSpotRuntime.isJdkClass(label)) {
      return "a " + label.substring(label.lastIndexOf('.') + 1);
    }
    String noun = NOUNS.get(resource);
    return noun == null ? NAMELESS.get(resource) : Naming.resource("a", noun, label);
  }
}
