package org.initwatch.agent.weave;

/** Tells by its name whether a method of a {@code java.*} class makes an initialiser active. */
final class JdkCalls {
  private static final String CONCURRENT = "java/util/concurrent/";

  private JdkCalls() {}

  /** Whether it could load a library or a class, run a task, or wait for another thread. */
  static boolean mayLoadOrWait(String owner, String method) {
    if (owner.startsWith(CONCURRENT)) {
      return runsOrAwaitsTasks(owner.substring(CONCURRENT.length()), method);
    }
    return method.startsWith("load")
        || method.equals("forName")
        || method.equals("libraryLookup")
        || method.startsWith("wait")
        || method.startsWith("invoke")
        || method.startsWith("parallel")
        || owner.equals("java/lang/Thread")
        || owner.startsWith("java/util/stream/");
  }

  // Many classes only keep a map, a counter or a pool in a field, and are not worth weaving.
  private static boolean runsOrAwaitsTasks(String type, String method) {
    if (type.startsWith("ConcurrentHashMap")) {
      return method.startsWith("forEach")
          || method.startsWith("search")
          || method.startsWith("reduce");
    }
    return !method.equals("<init>")
        && !method.equals("readLock")
        && !method.equals("writeLock")
        && !method.equals("newCondition")
        && !type.startsWith("atomic/")
        && !type.startsWith("Concurrent")
        && !type.startsWith("CopyOnWrite")
        && !type.equals("Executors")
        && !type.equals("ThreadLocalRandom")
        && !type.equals("TimeUnit");
  }
}
