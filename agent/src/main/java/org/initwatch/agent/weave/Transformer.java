package org.initwatch.agent.weave;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.agent.record.Shim;
import org.initwatch.agent.record.Site;
import org.jspecify.annotations.Nullable;

/**
 * Decides how each class is woven.
 *
 * <p>It runs under the locks of class loaders, so it must load nothing through them and wait for
 * nobody. All the agent's classes are defined beforehand, it has no lambdas or indy string
 * concatenation to link, and its only locks guard array stores.
 */
public final class Transformer implements ClassFileTransformer {
  private static final ClassLoader PLATFORM_LOADER = ClassLoader.getPlatformClassLoader();
  private final boolean predicting;

  /** Locks and uses of classes are only woven when {@code predicting}. */
  public Transformer(boolean predicting) {
    this.predicting = predicting;
  }

  @SuppressWarnings("ReferenceEquality") // A loader's equals is application code.
  public static boolean isOfApplication(@Nullable ClassLoader loader, @Nullable String name) {
    return loader != null
        && loader != PLATFORM_LOADER
        && (name == null
            || !(name.startsWith("jdk/")
                || name.startsWith("com/sun/proxy/")
                || name.startsWith("org/initwatch/holds/")));
  }

  /** Starts weaving, and weaves the JDK's classes that are loaded already. */
  public void install(Instrumentation instrumentation)
      throws ClassNotFoundException, UnmodifiableClassException {
    // By name: listing the loaded classes makes -Xcheck:jni print a warning.
    List<Class<?>> loaded = new ArrayList<>();
    for (String name : PlatformWeaver.jdkClasses(predicting)) {
      loaded.add(Class.forName(name.replace('/', '.'), false, null));
    }
    // Transformers that can retransform run last. JaCoCo knows a class by a checksum of the bytes
    // it is given, so it has to see them unchanged.
    instrumentation.addTransformer(this, true);

    instrumentation.retransformClasses(loaded.toArray(new Class<?>[0]));
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    try {
      if (name != null && PlatformWeaver.wants(name, predicting)) {
        return PlatformWeaver.weave(original);
      }
      if (predicting && name != null && HandOffWeaver.wants(name)) {
        return HandOffWeaver.weave(original);
      }
      return isOfApplication(loader, name) && !Site.isFull()
          ? ApplicationWeaver.weave(original, predicting, redefined != null)
          : null;
    } catch (RuntimeException e) {
      Shim.warnOnce("the agent left " + name + ", and perhaps other classes, unwatched", e);
      return null;
    }
  }
}
