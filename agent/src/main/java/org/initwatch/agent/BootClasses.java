package org.initwatch.agent;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Defines all the agent's classes in the boot loader, at once.
 *
 * <p>So the transformer has nothing left to load, the classes skip verification, and the boot class
 * path stays as it is: appending to it turns off class sharing, with a warning. The JDK internals
 * that this takes are exported to a loader of the agent's own, not to the application.
 */
final class BootClasses extends ClassLoader {
  private static final String PACKAGE = "org/initwatch/agent/";
  private static final String SUFFIX = ".class";

  private final Map<String, byte[]> pending = new HashMap<>();

  private BootClasses() {
    super(null);
  }

  static ZipFile ownJar() throws IOException, URISyntaxException {
    return new ZipFile(
        new File(BootClasses.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
  }

  static void define(ZipFile jar, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    BootClasses loader = new BootClasses();
    for (Enumeration<? extends ZipEntry> all = jar.entries(); all.hasMoreElements(); ) {
      String name = all.nextElement().getName();
      boolean inSubpackage = name.startsWith(PACKAGE) && name.indexOf('/', PACKAGE.length()) > 0;
      if (name.endsWith(SUFFIX) && (inSubpackage || name.startsWith("java/"))) {
        loader.pending.put(name.substring(0, name.length() - SUFFIX.length()), read(jar, name));
      }
    }
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(),
        Map.of("jdk.internal.misc", Set.of(loader.getUnnamedModule())),
        Map.of(),
        Set.of(),
        Map.of());
    byte[] code = read(jar, PACKAGE + "BootClasses$Definer" + SUFFIX);
    loader
        .defineClass(null, code, 0, code.length)
        .getConstructor(Map.class)
        .newInstance(loader.pending);
  }

  private static byte[] read(ZipFile jar, String name) throws IOException {
    ZipEntry entry = jar.getEntry(name);
    try (InputStream in = jar.getInputStream(entry)) {
      return in.readNBytes((int) entry.getSize());
    }
  }

  /** Runs in the private loader, where {@code Unsafe} is accessible. */
  public static final class Definer {
    private final Map<String, byte[]> pending;
    private final List<Class<?>> defined = new ArrayList<>();
    private final Object unsafe;
    private final Method defineClass;

    public Definer(Map<String, byte[]> pending) throws ReflectiveOperationException {
      this.pending = pending;
      Class<?> type = Class.forName("jdk.internal.misc.Unsafe");
      unsafe = type.getMethod("getUnsafe").invoke(null);
      defineClass =
          type.getMethod(
              "defineClass0",
              String.class,
              byte[].class,
              int.class,
              int.class,
              ClassLoader.class,
              ProtectionDomain.class);
      for (String name : pending.keySet().toArray(new String[0])) {
        define(name);
      }
      // Later, an initialiser could be cut short by the application's stack overflow.
      for (Class<?> each : defined) {
        Class.forName(each.getName(), true, null);
      }
    }

    private void define(String name) throws ReflectiveOperationException {
      byte[] code = pending.remove(name);
      while (code != null) {
        try {
          defined.add(
              (Class<?>) defineClass.invoke(unsafe, name, code, 0, code.length, null, null));
          return;
        } catch (InvocationTargetException e) {
          // The error names a superclass, which has to come first.
          if (!(e.getCause() instanceof NoClassDefFoundError missing)
              || !pending.containsKey(missing.getMessage())) {
            throw e;
          }
          define(String.valueOf(missing.getMessage()));
        }
      }
    }
  }
}
