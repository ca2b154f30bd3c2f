package org.initwatch.event;

/** The kinds of thing that a thread can hold or wait for. */
public enum Resource {
  NONE("nothing"),
  MUTEX("mutex"),
  READ_LOCK("read lock"),
  WRITE_LOCK("write lock"),
  SPIN_LOCK("spin lock"),
  ONCE("once flag"),
  GUARD("C++ static guard"),
  LOADER_LOCK("loader lock"),
  LOADER_LIST_LOCK("loader's list lock"),
  LOADER_TLS_LOCK("loader's TLS lock"),
  GIL("GIL"),
  THREAD("thread"),
  CONDITION("condition variable"),
  CONDITION_WAITERS("waiters of a condition variable"),
  SEMAPHORE("semaphore"),
  BARRIER("barrier"),
  FUTEX("futex"),
  /** Whatever a loop that makes no progress is polling. */
  SPIN_FLAG("flag"),
  RUNTIME_START("start-up"),
  RUNTIME_LOCK("internal lock"),
  OPENMP_BARRIER("OpenMP barrier"),
  JAVA_CLASS("class initialisation"),
  JAVA_MONITOR("monitor"),
  JAVA_LOCK("lock"),
  JAVA_LIBRARY_LOCK("JDK's library lock"),
  JAVA_TASK("task"),
  JVM_SAFEPOINT("JVM safepoint"),
  JVM_EXIT("JVM exit");

  private final String noun;

  Resource(String noun) {
    this.noun = noun;
  }

  public String noun() {
    return noun;
  }

  public boolean isLoaderLock() {
    return this == LOADER_LOCK || this == LOADER_LIST_LOCK || this == LOADER_TLS_LOCK;
  }

  public boolean isPthreadLock() {
    return this == MUTEX || this == READ_LOCK || this == WRITE_LOCK || this == SPIN_LOCK;
  }

  public boolean isJava() {
    return this == JAVA_CLASS
        || this == JAVA_MONITOR
        || this == JAVA_LOCK
        || this == JAVA_LIBRARY_LOCK;
  }

  /** Whether it guards something that is initialised once. */
  public boolean isInitialisation() {
    return this == ONCE || this == GUARD || this == RUNTIME_START || this == JAVA_CLASS;
  }
}
