package org.initwatch.agent.start;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.util.Map;
import java.util.Set;
import java.util.zip.ZipFile;
import org.initwatch.agent.Hooks;
import org.initwatch.agent.prove.Prover;
import org.initwatch.agent.record.Callers;
import org.initwatch.agent.record.Shim;
import org.initwatch.agent.weave.Transformer;
import org.jspecify.annotations.Nullable;

/**
 * Connects to the journal, of the surrounding run or of a watcher of its own, and starts weaving.
 */
public final class Startup {
  /** Only the jar that {@code initwatch prove} uses has it. */
  private static final String PROVER = "org/initwatch/agent/prove/Prover.class";

  private static final String SHIM = "/libinitwatch.so\n";

  private Startup() {}

  /**
   * An {@link IllegalStateException} carries a message for the user.
   *
   * @param isLate whether the program is running already. Its classes then have locks that no hook
   *     would see, and what those keep apart would be taken for hazards.
   */
  public static void start(
      String options, boolean isLate, Instrumentation instrumentation, ZipFile jar)
      throws IOException, ReflectiveOperationException, UnmodifiableClassException {
    // Hooks is in java.base, and calls into this module.
    instrumentation.redefineModule(
        Object.class.getModule(),
        Set.of(Startup.class.getModule()),
        Map.of(),
        Map.of(),
        Set.of(),
        Map.of());
    String shim = preloadedShim();
    if (shim == null) {
      OwnWatcher.start(isLate ? options + "," + OwnWatcher.NO_HAZARDS : options, jar);
    } else {
      Hooks.loadShim(shim);
      if (!Shim.connect(!isLate)) {
        throw new IllegalStateException("the preloaded shim has no journal, or is another version");
      }
    }
    String executor = JavaCommand.sparkExecutor(JavaCommand.words());
    if (executor != null) {
      Shim.rank("SPARK_EXECUTOR_ID=" + executor);
    }
    if (Shim.predicts()) {
      Callers.prepare();
    }
    new Transformer(Shim.predicts()).install(instrumentation);
    if (jar.getEntry(PROVER) != null) {
      Prover.start(instrumentation, jar);
    }
  }

  private static @Nullable String preloadedShim() throws IOException {
    String maps;
    try (InputStream in = new FileInputStream("/proc/self/maps")) {
      maps = new String(in.readAllBytes(), System.getProperty("sun.jnu.encoding", "UTF-8"));
    }
    int name = maps.indexOf(SHIM);
    return name < 0
        ? null
        : maps.substring(maps.indexOf('/', maps.lastIndexOf('\n', name)), name + SHIM.length() - 1);
  }
}
