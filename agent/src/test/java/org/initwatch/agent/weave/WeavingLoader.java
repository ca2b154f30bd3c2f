package org.initwatch.agent.weave;

import static net.bytebuddy.matcher.ElementMatchers.isPublic;
import static net.bytebuddy.matcher.ElementMatchers.isStatic;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.implementation.MethodDelegation;
import net.bytebuddy.implementation.bind.annotation.Origin;
import org.initwatch.agent.Hooks;

/** Loads woven copies of some classes, with hooks that only note their own names. */
public final class WeavingLoader extends ClassLoader {
  static final List<String> calls = new ArrayList<>();

  private final String prefix;
  int woven;

  WeavingLoader(String prefix) {
    super(WeavingLoader.class.getClassLoader());
    this.prefix = prefix;
    calls.clear();
    byte[] hooks =
        new ByteBuddy()
            .redefine(Hooks.class)
            .method(isPublic().and(isStatic()))
            .intercept(MethodDelegation.to(Notes.class))
            .make()
            .getBytes();
    defineClass(null, hooks, 0, hooks.length);
  }

  /** Stands in for every hook. */
  public static final class Notes {
    private Notes() {}

    public static void note(@Origin String method) {
      calls.add(method.replaceAll(".*\\.(\\w+)\\(.*", "$1"));
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null || !name.startsWith(prefix)) {
      return loaded != null ? loaded : super.loadClass(name, resolve);
    }
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      byte[] original = in.readAllBytes();
      byte[] changed = ApplicationWeaver.weave(original, true, false);
      woven += changed == null ? 0 : 1;
      byte[] code = changed == null ? original : changed;
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
