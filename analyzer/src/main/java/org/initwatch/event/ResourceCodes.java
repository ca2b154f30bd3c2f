package org.initwatch.event;

import java.util.List;
import org.initwatch.event.Resource.Kind;

/**
 * The numbers by which the shim, the journal and log format 1 know resources. A resource that only
 * a probe reports needs none.
 */
public final class ResourceCodes {
  /** A code is a position here. */
  public static final List<Resource> ALL =
      List.of(
          Resource.NONE,
          Resource.MUTEX,
          Resource.READ_LOCK,
          Resource.WRITE_LOCK,
          Resource.SPIN_LOCK,
          Resource.ONCE,
          Resource.of("GUARD", Kind.INITIALISATION),
          Resource.LOADER_LOCK,
          Resource.LOADER_LIST_LOCK,
          Resource.LOADER_TLS_LOCK,
          Resource.of("GIL", Kind.INTERPRETER_LOCK),
          Resource.THREAD,
          Resource.CONDITION,
          Resource.CONDITION_WAITERS,
          Resource.SEMAPHORE,
          Resource.BARRIER,
          Resource.FUTEX,
          Resource.SPIN_FLAG,
          Resource.RUNTIME_START,
          Resource.RUNTIME_LOCK,
          Resource.of("OPENMP_BARRIER", Kind.TEAM_BARRIER),
          Resource.of("JAVA_CLASS", Kind.INITIALISATION, Language.JAVA),
          Resource.of("JAVA_MONITOR", Kind.OBJECT_LOCK, Language.JAVA),
          Resource.of("JAVA_LOCK", Kind.OBJECT_LOCK, Language.JAVA),
          Resource.of("JAVA_LIBRARY_LOCK", Kind.GLOBAL_LOCK, Language.JAVA),
          Resource.of("JAVA_TASK", Kind.TASK, Language.JAVA),
          Resource.of("JVM_SAFEPOINT", Kind.OTHER_THREADS),
          Resource.of("JVM_EXIT", Kind.EXIT));

  private ResourceCodes() {}
}
