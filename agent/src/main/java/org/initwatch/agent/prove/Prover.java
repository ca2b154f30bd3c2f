package org.initwatch.agent.prove;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.zip.ZipFile;
import org.initwatch.agent.Proofs;
import org.initwatch.agent.record.Shim;
import org.initwatch.agent.weave.Transformer;
import org.jspecify.annotations.Nullable;

/**
 * The agent's part in {@code initwatch prove}. In the first run it follows class initialisers; in
 * the others it puts in the stops of the plan.
 */
public final class Prover implements ClassFileTransformer {
  private static final String PLAN = "/plan-for-java";

  private final @Nullable EntryWeaver entries;

  private Prover(@Nullable EntryWeaver entries) {
    this.entries = entries;
  }

  public static void start(Instrumentation instrumentation, ZipFile jar)
      throws IOException, ReflectiveOperationException, UnmodifiableClassException {
    File plan = new File(Bridge.bind() + PLAN);
    if (plan.exists()) {
      try (InputStream in = new FileInputStream(plan)) {
        Stop.define(new String(in.readAllBytes(), UTF_8));
      }
      instrumentation.addTransformer(
          new Prover(Stop.anyAtEntry() ? AdviceLoader.weaverIn(jar) : null), true);
    } else {
      Walk.start();
      Bridge.watchJni(Proofs.class);
      instrumentation.addTransformer(new Prover(null), true);
      instrumentation.retransformClasses(
          Class.class, Class.forName(WalkWeaver.UNSAFE.replace('/', '.')));
    }
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    try {
      if (name == null) {
        return null;
      }
      boolean isOfApplication = Transformer.isOfApplication(loader, name);
      if (Walk.isStarted()) {
        return isOfApplication || WalkWeaver.reflects(name)
            ? WalkWeaver.weave(original, domain)
            : null;
      }
      return isOfApplication ? withStops(loader, name.replace('/', '.'), original) : null;
    } catch (RuntimeException | LinkageError e) {
      Shim.warnOnce("prove could not weave " + name + ", and perhaps other classes", e);
      return null;
    }
  }

  private byte[] withStops(@Nullable ClassLoader loader, String name, byte[] original) {
    byte[] code = original;
    for (Stop stop : Stop.all()) {
      stop.noteLoader(name, loader);
      if (stop.isAtLine() && stop.type.equals(name)) {
        code = LineWeaver.weave(code, stop);
      } else if (entries != null && stop.isAtEntryOf(name, code)) {
        code = entries.weave(code, name, stop.method, stop.id);
      }
    }
    return code;
  }
}
