package org.initwatch.agent.record;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records the loading of native libraries, and the JDK's lock around it. */
public final class Loads {
  /** JDK 18 replaced the one lock for all libraries with a lock for each. */
  private static final boolean ONE_LOCK = Runtime.version().feature() < 18;

  private static final Map<String, Site> callers = new HashMap<>();

  private Loads() {}

  public static void loading(@Nullable Class<?> caller, @Nullable String name) {
    Shim.begin(Shim.JAVA_LOAD, site(caller).labelled(), String.valueOf(name));
  }

  public static void loaded(boolean threw) {
    Shim.end(Shim.JAVA_LOAD, threw);
  }

  public static void lockingLibrary(@Nullable Class<?> caller, String path) {
    if (Shim.predicts()) {
      long id = Shim.NO_ADDRESS | (ONE_LOCK ? 1 : Integer.toUnsignedLong(path.hashCode()));
      if (!ONE_LOCK) {
        Shim.label(Shim.LIBRARY_LOCK, id, path);
      }
      Holds.current().take(Loads.class, Shim.LIBRARY_LOCK, id, site(caller), true);
    }
  }

  public static void unlockedLibrary() {
    Holds holds = Holds.current();
    holds.drop(holds.find(Loads.class, Shim.LIBRARY_LOCK));
  }

  public static void lookingUp(@Nullable String name) {
    Shim.begin(Shim.PANAMA_LOOKUP, site(lookupCaller()).labelled(), String.valueOf(name));
  }

  public static void lookedUp(boolean threw) {
    Shim.end(Shim.PANAMA_LOOKUP, threw);
  }

  private static String lookupCaller() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String name = frame.getClassName();
      if (!name.startsWith("java.")
          && !name.startsWith("jdk.")
          && !name.equals(Loads.class.getName())) {
        return name;
      }
    }
    return "java.lang.foreign.SymbolLookup";
  }

  private static Site site(@Nullable Class<?> caller) {
    return site(caller == null ? "java.lang.System" : caller.getName());
  }

  // The JDK passes the calling class, and no method.
  private static Site site(String className) {
    synchronized (callers) {
      Site site = callers.get(className);
      if (site == null) {
        site = Site.define(className, "", "");
        callers.put(className, site);
      }
      return site;
    }
  }
}
