package org.initwatch.holds;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.scaffold.MethodGraph;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.matcher.ElementMatchers;
import net.bytebuddy.pool.TypePool;
import org.initwatch.agent.Proofs;
import org.initwatch.agent.prove.EntryWeaver;

/** Puts stops in with ByteBuddy's Advice. It lives in a loader of its own, with ByteBuddy. */
public final class AdviceWeaver implements EntryWeaver {
  @Retention(RetentionPolicy.RUNTIME)
  @interface StopId {}

  static final class OnEntry {
    private OnEntry() {}

    @Advice.OnMethodEnter
    static void enter(@StopId int stop) {
      Proofs.reached(stop);
    }
  }

  /** Weaves one class now, so that little is left to load under the application's locks. */
  public AdviceWeaver() throws IOException {
    String own = OnEntry.class.getName();
    weave(ClassFileLocator.ForClassLoader.read(OnEntry.class), own, "enter", 0);
  }

  @Override
  public byte[] weave(byte[] original, String className, String method, int stop) {
    ClassFileLocator locator =
        new ClassFileLocator.Compound(
            ClassFileLocator.Simple.of(className, original),
            ClassFileLocator.ForClassLoader.ofBootLoader());
    TypePool types = TypePool.Default.WithLazyResolution.of(locator);
    return new ByteBuddy(ClassFileVersion.JAVA_V17)
        .with(TypeValidation.DISABLED)
        // The default would read the supertypes, which only the application's loader can find.
        .with(MethodGraph.Compiler.ForDeclaredMethods.INSTANCE)
        .decorate(types.describe(className).resolve(), locator)
        .visit(
            Advice.withCustomMapping()
                .bind(StopId.class, stop)
                .to(OnEntry.class)
                .on(
                    method.equals("<clinit>")
                        ? ElementMatchers.isTypeInitializer()
                        : ElementMatchers.named(method)))
        .make(types)
        .getBytes();
  }
}
