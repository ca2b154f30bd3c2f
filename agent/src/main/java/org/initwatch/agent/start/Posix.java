package org.initwatch.agent.start;

import java.io.File;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code java.io} cannot do. Its C half is {@code agent/posix.c}.
 *
 * <p>{@code ProcessBuilder} would leave a thread behind, and set up the common pool and the logging
 * backend before the program has set their properties.
 */
final class Posix {
  private static final String ENCODING = System.getProperty("sun.jnu.encoding", "UTF-8");

  private Posix() {}

  static void link(String target, String name) throws IOException {
    symlink(terminated(List.of(target)), terminated(List.of(name)));
  }

  /**
   * Runs a command that inherits only stderr, and returns the start of its output. Null when it has
   * not closed its output in time, and was killed.
   */
  static @Nullable String outputOf(List<String> command, int seconds) throws IOException {
    byte[] output = spawn(terminated(command), command.size(), openDescriptors(), seconds);
    return output == null ? null : new String(output, ENCODING);
  }

  private static byte[] terminated(List<String> words) throws IOException {
    return (String.join("\0", words) + '\0').getBytes(ENCODING);
  }

  private static int[] openDescriptors() throws IOException {
    String[] names = new File("/proc/self/fd").list();
    if (names == null) {
      throw new IOException("cannot list /proc/self/fd");
    }
    int[] descriptors = new int[names.length];
    for (int i = 0; i < names.length; i++) {
      descriptors[i] = Integer.parseInt(names[i]);
    }
    return descriptors;
  }

  private static native void symlink(byte[] target, byte[] name) throws IOException;

  private static native byte @Nullable [] spawn(
      byte[] words, int count, int[] descriptors, int seconds) throws IOException;
}
