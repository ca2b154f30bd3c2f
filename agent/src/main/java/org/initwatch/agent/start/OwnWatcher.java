package org.initwatch.agent.start;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipFile;
import org.initwatch.agent.Hooks;
import org.initwatch.agent.record.Shim;

/** For {@code -javaagent} alone: has the installation in the jar watch this JVM. */
final class OwnWatcher {
  static final String NO_HAZARDS = "hazards=off";

  private static final int PATIENCE_SECONDS = 30;
  private static final int WORD_LIMIT = 64;

  private OwnWatcher() {}

  static void start(String options, ZipFile jar) throws IOException {
    Installation installation = Installation.inNewFolder();
    boolean handedOver = false;
    try {
      installation.unpack(jar);
      Hooks.loadShim(installation.path(Installation.LIBRARY));
      Posix.link(System.getProperty("java.home"), installation.path(Installation.JDK));
      String journal = launch(installation.path(Installation.LAUNCHER), options);
      handedOver = true;
      if (!Shim.connectAlone(
          journal, wantsHazards(options), ("," + options + ",").contains(",gate,"))) {
        throw new IllegalStateException("cannot open " + journal);
      }
    } finally {
      // Otherwise the launcher removes it, when the watcher has ended.
      if (!handedOver) {
        installation.remove();
      }
    }
  }

  private static boolean wantsHazards(String options) {
    boolean wanted = true;
    for (String option : options.split(",", -1)) {
      if (option.startsWith("hazards=")) {
        wanted = !option.equals(NO_HAZARDS);
      }
    }
    return wanted;
  }

  /**
   * The launcher leaves the watcher in the background, and prints the journal's path or why not.
   * Its exit status would be lost in a JVM that was started with SIGCHLD ignored.
   */
  private static String launch(String launcher, String options) throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher, "adopt"));
    for (String option : options.split(",", -1)) {
      if (!option.isEmpty()) {
        command.add("--" + option);
      }
    }
    command.addAll(List.of("--", "java"));
    List<String> words = JavaCommand.words();
    for (int i = 0; i < words.size() && i < WORD_LIMIT; i++) {
      command.add(words.get(i));
    }
    String answer = Posix.outputOf(command, PATIENCE_SECONDS);
    if (answer == null || answer.isEmpty()) {
      throw new IllegalStateException("the watcher did not start");
    }
    if (!answer.startsWith("/")) {
      throw new IllegalStateException(answer.strip().replace("initwatch: ", "").replace('\n', ' '));
    }
    return answer;
  }
}
