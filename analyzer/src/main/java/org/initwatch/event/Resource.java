package org.initwatch.event;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A type of thing that a thread can hold or wait for. Equal resources are one object. Those that
 * every process has are here, and a runtime defines its own with {@link #of}.
 */
public final class Resource {
  /** Names come from logs too, which may be damaged. */
  private static final int DEFINED_LIMIT = 10_000;

  private static final Map<List<Object>, Resource> DEFINED = new ConcurrentHashMap<>();

  public static final Resource NONE = of("NONE", Kind.NONE);
  public static final Resource MUTEX = of("MUTEX", Kind.LOCK);
  public static final Resource READ_LOCK = of("READ_LOCK", Kind.LOCK);
  public static final Resource WRITE_LOCK = of("WRITE_LOCK", Kind.LOCK);
  public static final Resource SPIN_LOCK = of("SPIN_LOCK", Kind.LOCK);
  public static final Resource ONCE = of("ONCE", Kind.INITIALISATION);
  public static final Resource LOADER_LOCK = of("LOADER_LOCK", Kind.LOADER_LOCK);
  public static final Resource LOADER_LIST_LOCK = of("LOADER_LIST_LOCK", Kind.LOADER_LOCK);
  public static final Resource LOADER_TLS_LOCK = of("LOADER_TLS_LOCK", Kind.LOADER_LOCK);
  public static final Resource THREAD = of("THREAD", Kind.THREAD);
  public static final Resource CONDITION = of("CONDITION", Kind.CONDITION);
  public static final Resource CONDITION_WAITERS = of("CONDITION_WAITERS", Kind.OTHER_THREADS);
  public static final Resource SEMAPHORE = of("SEMAPHORE", Kind.WAKE_UP);
  public static final Resource BARRIER = of("BARRIER", Kind.WAKE_UP);
  public static final Resource FUTEX = of("FUTEX", Kind.WAKE_UP);
  public static final Resource SPIN_FLAG = of("SPIN_FLAG", Kind.FLAG);
  public static final Resource RUNTIME_START = of("RUNTIME_START", Kind.INITIALISATION);
  public static final Resource RUNTIME_LOCK = of("RUNTIME_LOCK", Kind.INTERNAL_LOCK);

  private final String name;
  private final Kind kind;
  private final Language language;

  /** All that the rules know of a resource. */
  public enum Kind {
    NONE(Releaser.ANY_THREAD_OR_HANDLER),
    /** A lock in the program's own memory. Nothing idles on one. */
    LOCK(Releaser.ANY_THREAD),
    /** A lock of an object that a collector moves, which is named by the object's type. */
    OBJECT_LOCK(Releaser.ANY_THREAD_OR_HANDLER),
    /** A lock that a runtime has one of. */
    GLOBAL_LOCK(Releaser.ANY_THREAD_OR_HANDLER),
    /** The same, if all of the language's code runs under it. */
    INTERPRETER_LOCK(Releaser.ANY_THREAD_OR_HANDLER),
    /** A lock that a library takes and releases within one call. */
    INTERNAL_LOCK(Releaser.LIBRARY_THREAD),
    LOADER_LOCK(Releaser.ANY_THREAD_OR_HANDLER),
    /** Something that is initialised once, while that is under way. */
    INITIALISATION(Releaser.ANY_THREAD),
    /** A thread's end. */
    THREAD(Releaser.ANY_THREAD_OR_HANDLER),
    /** The result of work that another thread is to do. */
    TASK(Releaser.ANY_THREAD_OR_HANDLER),
    /** Other threads' leaving a place or reaching one. */
    OTHER_THREADS(Releaser.ANY_THREAD_OR_HANDLER),
    /** The end of the process, for which a runtime has stopped the thread. */
    EXIT(Releaser.ANY_THREAD_OR_HANDLER),
    CONDITION(Releaser.ANY_THREAD_OR_HANDLER),
    /** Anything else that wakes a sleeper, such as a semaphore's post. */
    WAKE_UP(Releaser.ANY_THREAD_OR_HANDLER),
    /** Whatever a loop that makes no progress is polling. */
    FLAG(Releaser.ANY_THREAD_OR_HANDLER),
    /** A barrier of a library's own team of threads. */
    TEAM_BARRIER(Releaser.LIBRARY_THREAD),
    /** The end of a child process. */
    CHILD(Releaser.OUTSIDE),
    /** Data from a pipe or a local socket. */
    INPUT(Releaser.OUTSIDE),
    /** Room in one. */
    ROOM(Releaser.OUTSIDE),
    FILE_LOCK(Releaser.OUTSIDE),
    /** A lock or semaphore in memory that processes share. */
    SHARED(Releaser.OUTSIDE),
    /** What a server or a prompt idles for. */
    REQUEST(Releaser.OUTSIDE),
    /** The end of work that a GPU was given, which may include callbacks on the host. */
    GPU_WORK(Releaser.OUTSIDE),
    /** Another host, a device or a file system. */
    ANSWER(Releaser.OUTSIDE);

    private final Releaser releaser;

    Kind(Releaser releaser) {
      this.releaser = releaser;
    }

    /** Who could end a wait for it when no owner is known. */
    public Releaser releaser() {
      return releaser;
    }

    /** Whether its owner took it somewhere, and does not just have to go on. */
    public boolean isTaken() {
      return this != THREAD
          && this != TASK
          && this != OTHER_THREADS
          && this != EXIT
          && releaser != Releaser.OUTSIDE;
    }
  }

  private Resource(String name, Kind kind, Language language) {
    this.name = name;
    this.kind = kind;
    this.language = language;
  }

  /** The name is one word. It goes into logs and fingerprints, so it must never change. */
  public static Resource of(String name, Kind kind) {
    return of(name, kind, Language.NATIVE);
  }

  public static Resource of(String name, Kind kind, Language language) {
    List<Object> key = List.of(name, kind, language);
    return DEFINED.size() < DEFINED_LIMIT
        ? DEFINED.computeIfAbsent(key, unused -> new Resource(name, kind, language))
        : DEFINED.getOrDefault(key, NONE);
  }

  public String name() {
    return name;
  }

  public Kind kind() {
    return kind;
  }

  public Language language() {
    return language;
  }

  public boolean isLoaderLock() {
    return kind == Kind.LOADER_LOCK;
  }

  public boolean isInitialisation() {
    return kind == Kind.INITIALISATION;
  }

  /** Whether a language's own frames take it. The site of such a hold is a place on the stack. */
  public boolean isTakenByManagedCode() {
    return language != Language.NATIVE && kind.isTaken();
  }

  /** Whether it is the initialisation of a class or module, which its label names. */
  public boolean isClassInitialisation() {
    return language != Language.NATIVE && isInitialisation();
  }

  @Override
  public String toString() {
    return name;
  }
}
