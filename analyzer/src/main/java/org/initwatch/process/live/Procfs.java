package org.initwatch.process.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.initwatch.process.ThreadStatus;

/** Reads /proc. A process can end at any moment, so what cannot be read is empty. */
public final class Procfs {
  private Procfs() {}

  public static ThreadStatus status(int pid, int tid) {
    return ProcText.status(read(pid, "task/" + tid + "/status"));
  }

  /**
   * Whether a thread has ended, or has let go of its memory, as a large process does long before it
   * ends.
   */
  public static boolean isLeaving(int pid, int tid) {
    return ProcText.field(read(pid, "task/" + tid + "/status"), "VmSize").isEmpty();
  }

  /** Whether any thread of the process has yet to end. */
  public static boolean isAlive(int pid) {
    return !status(pid, pid).hasEnded() || threads(pid).size() > 1;
  }

  public static List<Integer> threads(int pid) {
    return numbersIn("/proc/" + pid + "/task");
  }

  /** The children of every thread of a process. */
  public static List<Integer> children(int pid) {
    List<Integer> children = new ArrayList<>();
    if (!new File("/proc/thread-self/children").exists()) {
      ProcessHandle.of(pid)
          .ifPresent(
              process -> process.children().forEach(child -> children.add((int) child.pid())));
      return children;
    }
    for (int tid : threads(pid)) {
      for (String child : read(pid, "task/" + tid + "/children").split(" ", -1)) {
        if (ProcText.number(child, 10) > 0) {
          children.add((int) ProcText.number(child, 10));
        }
      }
    }
    return children;
  }

  /** The value that a variable had when the process began, or empty. */
  public static String variable(int pid, String name) {
    return Arrays.stream(read(pid, "environ").split("\0", -1))
        .filter(entry -> entry.startsWith(name + "="))
        .map(entry -> entry.substring(name.length() + 1))
        .findFirst()
        .orElse("");
  }

  public static String read(int pid, String file) {
    try (InputStream in = new FileInputStream("/proc/" + pid + "/" + file)) {
      byte[] bytes = new byte[file.endsWith("syscall") || file.endsWith("children") ? 256 : 2048];
      int length = in.readNBytes(bytes, 0, bytes.length);
      if (length < bytes.length) {
        return new String(bytes, 0, length, UTF_8);
      }
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      all.writeBytes(bytes);
      in.transferTo(all);
      return all.toString(UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  public static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      return "";
    }
  }

  public static String executable(int pid) {
    return link(pid, "exe");
  }

  static String link(int pid, String file) {
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + pid + "/" + file)).toString();
    } catch (IOException e) {
      return "";
    }
  }

  /** How many processes the kernel has killed for want of memory since it started. */
  public static long memoryKills() {
    try {
      return ProcText.number(
          ProcText.field(Files.readString(Path.of("/proc/vmstat")).replace(" ", ":\t"), "oom_kill"),
          10);
    } catch (IOException e) {
      return 0;
    }
  }

  static List<Integer> numbersIn(String folder) {
    String[] names = new File(folder).list();
    List<Integer> numbers = new ArrayList<>();
    for (String name : names == null ? new String[0] : names) {
      numbers.add((int) ProcText.number(name, 10));
    }
    return numbers;
  }
}
