package org.initwatch.process.live;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Who has what open, among all the processes that may be read. One census serves many looks. */
final class OpenFiles {
  private static final long LIFETIME = 2_000_000_000;

  private static Map<String, List<Use>> byTarget = Map.of();
  private static long takenAt = System.nanoTime() - LIFETIME;

  record Use(int pid, int descriptor) {
    String info() {
      return Procfs.read(pid, "fdinfo/" + descriptor);
    }
  }

  private OpenFiles() {}

  /** The target is what a descriptor's link in /proc says, such as {@code pipe:[123]}. */
  static synchronized List<Use> of(String target) {
    if (System.nanoTime() - takenAt >= LIFETIME) {
      byTarget = new HashMap<>();
      for (int pid : Procfs.numbersIn("/proc")) {
        for (int descriptor : Procfs.numbersIn("/proc/" + pid + "/fd")) {
          byTarget
              .computeIfAbsent(Procfs.link(pid, "fd/" + descriptor), unused -> new ArrayList<>(2))
              .add(new Use(pid, descriptor));
        }
      }
      takenAt = System.nanoTime();
    }
    return byTarget.getOrDefault(target, List.of());
  }
}
