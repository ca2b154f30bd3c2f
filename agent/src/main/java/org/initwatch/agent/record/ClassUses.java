package org.initwatch.agent.record;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Records class initialisers, and the uses of a class that would have waited for one.
 *
 * <p>An initialiser runs once, so in a lucky run every other thread finds it finished. Only a
 * thread's first use of the class could have waited, and only if the thread has not been through
 * anything that implies the class was ready.
 */
public final class ClassUses {
  /**
   * Set once a class's uses no longer matter, so that compiled code has nothing left of the hook.
   */
  @Stable private static final boolean[] settled = new boolean[1 << 16];

  private ClassUses() {}

  public static void initialising(int id, int siteId) {
    Initialiser begun = Initialiser.withId(id);
    Site site = Site.withId(siteId);
    Shim.begin(Shim.CLASS_INIT, site.labelled(), begun.binaryName());
    if (Shim.predicts()) {
      Holds holds = Holds.current();
      begun.site = siteId;
      begun.watched = true;
      nest(begun, holds, 1);
      markPassed(begun, holds);
      holds.take(begun, Shim.CLASS, begun.labelled(), site, true);
      if (begun.cycles.length > 0) {
        Callers.record(begun.labelled(), Callers.from(Callers.here(), 1));
      }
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
    // In this order, since an initialiser is watched before it is finished.
    boolean isFinished = used.isFinished();
    if (used.watched) {
      use(used, 1, 0);
    } else if (isFinished && id < settled.length) {
      settled[id] = true;
    }
  }

  public static boolean isSettled(int id) {
    return id < settled.length && settled[id];
  }

  public static void read(int field) {
    Initialiser used = StaticField.initialiserOf(field);
    if (used != null && used.watched) {
      use(used, 0, 0);
    }
  }

  /** Reflection has initialised the class, or is about to. */
  public static void reflected(Class<?> type) {
    Initialiser used =
        type.getClassLoader() == null ? null : Initialiser.named(type.getName().replace('.', '/'));
    if (used != null && used.watched) {
      use(used, 0, 0);
    }
  }

  /** Native code at {@code site} has called {@code FindClass}, which initialises the class. */
  public static void found(String name, long site) {
    Initialiser used = Initialiser.named(name);
    if (used != null) {
      use(used, 0, site);
    }
  }

  /** {@code ownFrames} is the number of the used class's frames on top of the stack. */
  private static void use(Initialiser used, int ownFrames, long nativeSite) {
    Holds holds = Holds.current();
    if (used.hasCode && !used.isFinished()) {
      // Only the thread that runs an initialiser gets into its class before it ends.
      int running = holds.find(used, Shim.CLASS);
      if (running >= 0) {
        closeCycle(used, running, holds, ownFrames);
      }
    } else if (!holds.passed.get(used.id)) {
      if (!used.hasCode && used.enclosing == null) {
        claimWithoutCode(used, holds, ownFrames);
      } else {
        firstUse(used, holds, ownFrames, nativeSite);
      }
      markPassed(used, holds);
    }
  }

  private static void claimWithoutCode(Initialiser used, Holds holds, int ownFrames) {
    nest(used, holds, ownFrames);
    used.watched = used.cycles.length > 0;
    if (used.watched) {
      StackTraceElement[] frames = Callers.from(Callers.here(), ownFrames);
      markStack(frames, holds);
      used.site = frames.length == 0 ? 0 : Site.of(frames[0]).labelled();
      if (Shim.request(Shim.CLASS, used.labelled(), used.site)) {
        Callers.record(used.labelled(), frames);
      }
    }
  }

  private static void firstUse(Initialiser used, Holds holds, int ownFrames, long nativeSite) {
    holds.dropStale();
    if (holds.isVirtual || (nativeSite == 0 && holds.depth() == 0 && used.cycles.length == 0)) {
      return;
    }
    StackTraceElement[] frames = Callers.from(Callers.here(), ownFrames);
    markStack(frames, holds);
    markClassesRead(holds);
    if ((frames.length == 0 && nativeSite == 0) || hasPassed(used, holds)) {
      return;
    }
    long site = nativeSite != 0 ? nativeSite : Site.of(frames[0]).labelled();
    // Had this thread come first, it would have claimed the class and then needed the others.
    if (Shim.hold(Shim.CLASS, used.labelled(), site, true)) {
      Callers.record(used.labelled(), frames);
    }
    for (Initialiser.Cycle cycle : used.cycles) {
      long outer = cycle.outer.labelled();
      if (!hasPassed(cycle.outer, holds)
          && Shim.request(Shim.CLASS, outer, used.hasCode ? used.site : site)) {
        Callers.record(outer, joined(cycle.closingCalls, frames));
      }
    }
    Shim.release(Shim.CLASS, used.labelled());
  }

  private static StackTraceElement[] joined(
      StackTraceElement @Nullable [] inner, StackTraceElement[] outer) {
    if (inner == null) {
      return outer;
    }
    StackTraceElement[] all = Arrays.copyOf(inner, inner.length + outer.length);
    System.arraycopy(outer, 0, all, inner.length, outer.length);
    return all;
  }

  private static void nest(Initialiser inner, Holds holds, int ownFrames) {
    for (int index = 0; index < holds.depth(); index++) {
      if (holds.at(index).object instanceof Initialiser outer) {
        inner.enclosing = outer;
        if (inner.needs(outer)) {
          inner.cycleWith(outer);
          closeCycle(outer, index, holds, ownFrames);
        }
      }
    }
  }

  private static void closeCycle(Initialiser outer, int position, Holds holds, int ownFrames) {
    StackTraceElement[] frames = null;
    for (int index = position + 1; index < holds.depth(); index++) {
      if (holds.at(index).object instanceof Initialiser inner
          && inner.cycleWith(outer).closingCalls == null) {
        frames = frames != null ? frames : Callers.from(Callers.here(), ownFrames);
        int own = Callers.indexOfInitialiser(frames, inner.binaryName());
        inner.cycleWith(outer).closingCalls = Arrays.copyOf(frames, own + 1);
        Callers.record(inner.labelled(), Callers.from(frames, own + 1));
      }
    }
  }

  private static void markStack(StackTraceElement[] frames, Holds holds) {
    for (StackTraceElement frame : frames) {
      markPassed(Initialiser.named(frame.getClassName().replace('.', '/')), holds);
    }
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
