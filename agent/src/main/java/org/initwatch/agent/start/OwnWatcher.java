package org.initwatch.agent.start;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.zip.ZipFile;
import org.initwatch.agent.Hooks;
import org.initwatch.agent.record.Shim;

/** For {@code -javaagent} alone: unpacks the installation in the jar, and has it watch this JVM. */
final class OwnWatcher {
  private static final String PACKED = "org/initwatch/installation/";
  private static final String LAUNCHER = "bin/initwatch";
  private static final String LIBRARY = "lib/libinitwatch-agent.so";
  private static final String ANALYZER = "lib/analyzer.jar";
  private static final String JDK = "lib/jdk";
  private static final int PATIENCE_SECONDS = 30;

  private OwnWatcher() {}

  static void start(String options, ZipFile jar) throws IOException, InterruptedException {
    if (!"amd64".equals(System.getProperty("os.arch"))) {
      throw new IllegalStateException("it runs on x86-64 Linux only");
    }
    Path home = Files.createTempDirectory("initwatch-agent-");
    boolean handedOver = false;
    try {
      unpack(jar, home);
      Hooks.loadShim(home.resolve(LIBRARY).toString());
      String journal = launch(home, options);
      handedOver = true;
      if (!Shim.connectAlone(journal)) {
        throw new IllegalStateException("cannot open " + journal);
      }
    } finally {
      // Otherwise the launcher removes it, when the watcher has ended.
      if (!handedOver) {
        for (String name : List.of(LAUNCHER, LIBRARY, ANALYZER, JDK, "bin", "lib", "")) {
          Files.deleteIfExists(home.resolve(name));
        }
      }
    }
  }

  private static void unpack(ZipFile jar, Path home) throws IOException {
    for (String name : List.of(LAUNCHER, LIBRARY, ANALYZER)) {
      Path file = home.resolve(name);
      Files.createDirectories(file.getParent());
      try (InputStream in = jar.getInputStream(jar.getEntry(PACKED + name))) {
        Files.copy(in, file);
      }
    }
    home.resolve(LAUNCHER).toFile().setExecutable(true);
    Files.createSymbolicLink(home.resolve(JDK), Path.of(System.getProperty("java.home")));
  }

  /**
   * The launcher leaves the watcher in the background, and prints the journal's path or why not.
   */
  private static String launch(Path home, String options) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(home.resolve(LAUNCHER).toString(), "adopt"));
    for (String option : options.split(",", -1)) {
      if (!option.isEmpty()) {
        command.add("--" + option);
      }
    }
    command.addAll(List.of("--", "java", System.getProperty("sun.java.command", "")));
    Process launcher =
        new ProcessBuilder(command)
            .redirectInput(new File("/dev/null"))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (InputStream out = launcher.getInputStream()) {
      if (!launcher.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
        launcher.destroyForcibly();
        throw new IllegalStateException("the watcher did not start");
      }
      String answer = new String(out.readNBytes(out.available()), UTF_8).strip();
      if (launcher.exitValue() != 0) {
        throw new IllegalStateException(answer.replace("initwatch: ", "").replace('\n', ' '));
      }
      return answer;
    }
  }
}
