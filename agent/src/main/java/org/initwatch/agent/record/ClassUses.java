package org.initwatch.agent.record;

import org.initwatch.agent.Hooks;
import org.jspecify.annotations.Nullable;

/**
 * Records class initialisers, and the uses of a class that would have waited for one.
 *
 * <p>An initialiser runs once, so in a lucky run every other thread finds it finished. Only a
 * thread's first use of the class could have waited, and only if the thread has not been through
 * anything that implies the class was ready.
 */
public final class ClassUses {
  private static final String HOOKS = Hooks.class.getName();

  private ClassUses() {}

  public static void initialising(int id, int siteId) {
    Initialiser begun = Initialiser.withId(id);
    Site site = Site.withId(siteId);
    Shim.begin(Shim.CLASS_INIT, site.labelled(), begun.binaryName());
    if (Shim.isPreloaded()) {
      Holds holds = Holds.current();
      begun.site = siteId;
      begun.watched = true;
      nest(begun, holds);
      markPassed(begun, holds);
      holds.take(begun, Shim.CLASS, begun.labelled(), site, true);
    }
  }

  public static void initialised(int id, boolean threw) {
    Initialiser ended = Initialiser.withId(id);
    Holds holds = Holds.current();
    holds.drop(holds.find(ended, Shim.CLASS));
    ended.finish();
    Shim.end(Shim.CLASS_INIT, threw);
  }

  /** A static method or a constructor of the class has just been entered. */
  public static void using(int id) {
    Initialiser used = Initialiser.withId(id);
    if (used.watched) {
      use(used, 0);
    }
  }

  /** Native code at {@code site} has called {@code FindClass}, which initialises the class. */
  public static void found(String name, long site) {
    Initialiser used = Initialiser.named(name);
    if (used != null) {
      use(used, site);
    }
  }

  private static void use(Initialiser used, long nativeSite) {
    Holds holds = Holds.current();
    if (used.hasCode && !used.isFinished()) {
      // Only the thread that runs an initialiser gets into its class before it ends.
      int running = holds.find(used, Shim.CLASS);
      if (running >= 0) {
        closeCycle(used, running, holds);
      }
    } else if (!holds.passed.get(used.id)) {
      firstUse(used, holds, nativeSite);
      markPassed(used, holds);
    }
  }

  private static void firstUse(Initialiser used, Holds holds, long nativeSite) {
    if (!used.hasCode && used.enclosing == null) {
      nest(used, holds);
      used.watched = used.cycles.length > 0;
      if (used.watched) {
        Site caller = caller(new Throwable().getStackTrace(), holds, false);
        used.site = caller == null ? 0 : caller.labelled();
        Shim.request(Shim.CLASS, used.labelled(), used.site);
      }
      return;
    }
    holds.dropStale();
    if (holds.isVirtual || (nativeSite == 0 && holds.depth() == 0 && used.cycles.length == 0)) {
      return;
    }
    Site caller = caller(new Throwable().getStackTrace(), holds, nativeSite != 0);
    markClassesRead(holds);
    if ((caller == null && nativeSite == 0) || hasPassed(used, holds)) {
      return;
    }
    long site = nativeSite != 0 || caller == null ? nativeSite : caller.labelled();
    // Had this thread come first, it would have claimed the class and then needed the others.
    Shim.hold(Shim.CLASS, used.labelled(), site, true);
    for (Initialiser outer : used.cycles) {
      if (!hasPassed(outer, holds)) {
        Shim.request(Shim.CLASS, outer.labelled(), used.hasCode ? used.site : site);
      }
    }
    Shim.release(Shim.CLASS, used.labelled());
  }

  private static void nest(Initialiser inner, Holds holds) {
    for (int index = 0; index < holds.depth(); index++) {
      if (holds.at(index).object instanceof Initialiser outer) {
        inner.enclosing = outer;
        if (inner.needs(outer)) {
          inner.addCycle(outer);
          closeCycle(outer, index, holds);
        }
      }
    }
  }

  private static void closeCycle(Initialiser outer, int position, Holds holds) {
    for (int index = position + 1; index < holds.depth(); index++) {
      if (holds.at(index).object instanceof Initialiser inner) {
        inner.addCycle(outer);
      }
    }
  }

  /**
   * Marks the classes on the stack as passed, and returns the frame that used the class. It is null
   * in a pool's task, which whoever initialised the class may have submitted afterwards.
   */
  private static @Nullable Site caller(StackTraceElement[] frames, Holds holds, boolean isNative) {
    int first = 0;
    while (first < frames.length && isAgent(frames[first].getClassName())) {
      first++;
    }
    first += isNative ? 0 : 1;
    boolean inPool = false;
    for (int i = first; i < frames.length; i++) {
      String name = frames[i].getClassName();
      inPool |=
          name.equals("java.util.concurrent.ThreadPoolExecutor")
              || name.equals("java.util.concurrent.ForkJoinWorkerThread");
      markPassed(Initialiser.named(name.replace('.', '/')), holds);
    }
    return first >= frames.length || inPool || isNative ? null : Site.of(frames[first]);
  }

  private static boolean isAgent(String className) {
    return className.startsWith("org.initwatch.agent.record.") || className.equals(HOOKS);
  }

  // As in synchronized (Config.LOCK) { Config.reload(); }
  private static void markClassesRead(Holds holds) {
    for (int index = 0; index < holds.depth(); index++) {
      for (String name : Site.withId(holds.at(index).site).classesRead) {
        markPassed(Initialiser.named(name), holds);
      }
    }
  }

  private static void markPassed(@Nullable Initialiser initialiser, Holds holds) {
    if (initialiser != null && !holds.passed.get(initialiser.id)) {
      holds.passed.set(initialiser.id);
      for (Initialiser parent : initialiser.parents) {
        markPassed(parent, holds);
      }
    }
  }

  private static boolean hasPassed(Initialiser initialiser, Holds holds) {
    for (Initialiser each = initialiser; each != null; each = each.enclosing) {
      if (holds.passed.get(each.id)) {
        return true;
      }
    }
    return false;
  }
}
