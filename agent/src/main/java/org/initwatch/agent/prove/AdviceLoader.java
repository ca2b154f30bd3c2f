package org.initwatch.agent.prove;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads ByteBuddy from the prover's jar. It asks no loader of the application's, so that it can
 * work inside a transformer.
 */
final class AdviceLoader extends ClassLoader {
  private final ZipFile jar;

  private AdviceLoader(ZipFile jar) {
    super(null);
    this.jar = jar;
  }

  static EntryWeaver weaverIn(ZipFile jar) throws IOException, ReflectiveOperationException {
    return new AdviceLoader(new ZipFile(jar.getName()))
        .loadClass("org.initwatch.holds.AdviceWeaver")
        .asSubclass(EntryWeaver.class)
        .getConstructor()
        .newInstance();
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      byte[] code = in.readAllBytes();
      return defineClass(name, code, 0, code.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  @Override
  public @Nullable InputStream getResourceAsStream(String name) {
    ZipEntry entry = jar.getEntry(name);
    try {
      return entry == null ? null : jar.getInputStream(entry);
    } catch (IOException e) {
      return null;
    }
  }
}
