package org.initwatch.probe;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
import org.initwatch.event.Printable;

/** Reads /proc. A process can end at any moment, so what cannot be read is empty. */
public final class Procfs {
  private static final int FORKED_WITHOUT_EXEC = 0x40;
  private static final long TICK_NANOS = 10_000_000;

  // Fields of a stat file, counted from the one after the name.
  private static final int FLAGS = 6;
  private static final int USER_TIME = 11;
  private static final int SYSTEM_TIME = 12;

  private Procfs() {}

  /**
   * A thread's {@code status} file.
   *
   * @param ownId the id that the thread has in its own pid namespace
   * @param switches how often it has left a CPU; unchanged means that it has not run
   */
  public record Status(
      String name,
      char state,
      int processId,
      int ownId,
      long switches,
      long caughtSignals,
      long blockedSignals,
      long ignoredSignals,
      long pendingSignals) {

    public static Status parse(String text) {
      String state = field(text, "State");
      String ids = field(text, "NSpid").isEmpty() ? field(text, "Pid") : field(text, "NSpid");
      return new Status(
          Printable.of(field(text, "Name")),
          state.isEmpty() ? 'X' : state.charAt(0),
          (int) number(field(text, "Tgid"), 10),
          (int) number(ids.substring(ids.lastIndexOf('\t') + 1), 10),
          number(field(text, "voluntary_ctxt_switches"), 10)
              + number(field(text, "nonvoluntary_ctxt_switches"), 10),
          number(field(text, "SigCgt"), 16),
          number(field(text, "SigBlk"), 16),
          number(field(text, "SigIgn"), 16),
          number(field(text, "SigPnd"), 16) | number(field(text, "ShdPnd"), 16));
    }

    public boolean hasEnded() {
      return state == 'X' || state == 'Z';
    }

    boolean isStopped() {
      return state == 'T' || state == 't';
    }
  }

  /**
   * What a thread has used so far.
   *
   * @param transfers its calls of read, write and their like
   * @param sleeps how often it has given up its CPU to wait
   */
  record Usage(long userTicks, long systemTicks, long transfers, long sleeps) {
    Usage since(Usage before) {
      return new Usage(
          userTicks - before.userTicks,
          systemTicks - before.systemTicks,
          transfers - before.transfers,
          sleeps - before.sleeps);
    }
  }

  static Usage usage(int pid, int tid) {
    String task = "task/" + tid;
    String transfers = read(pid, task + "/io").replace(": ", ":\t");
    long sleeps = number(field(read(pid, task + "/status"), "voluntary_ctxt_switches"), 10);
    String stat = read(pid, task + "/stat");
    return new Usage(
        statField(stat, USER_TIME),
        statField(stat, SYSTEM_TIME),
        number(field(transfers, "syscr"), 10) + number(field(transfers, "syscw"), 10),
        sleeps);
  }

  static long userNanos(int pid) {
    return statField(read(pid, "stat"), USER_TIME) * TICK_NANOS;
  }

  /** Whether the kernel was built to list a process's POSIX timers. */
  static boolean listsTimers() {
    return new File("/proc/self/timers").exists();
  }

  /** False only if root's list of the whole machine's timers has no alarm in it. */
  static boolean anyAlarmMayBeSet() {
    try {
      String timers = Files.readString(Path.of("/proc/timer_list"), ISO_8859_1);
      // Sleeps are always there, unless a container hides the list or its names.
      return timers.contains("it_real_fn") || !timers.contains("hrtimer_wakeup");
    } catch (IOException e) {
      return true;
    }
  }

  public static Status status(int pid, int tid) {
    return Status.parse(read(pid, "task/" + tid + "/status"));
  }

  /**
   * Whether a thread has ended, or has let go of its memory, as a large process does long before it
   * ends.
   */
  static boolean isLeaving(int pid, int tid) {
    return field(read(pid, "task/" + tid + "/status"), "VmSize").isEmpty();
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
        if (number(child, 10) > 0) {
          children.add((int) number(child, 10));
        }
      }
    }
    return children;
  }

  static boolean isForkWithoutExec(int pid) {
    return (statField(read(pid, "stat"), FLAGS) & FORKED_WITHOUT_EXEC) != 0;
  }

  private static long statField(String stat, int index) {
    String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
    return fields.length > index ? number(fields[index], 10) : 0;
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
    try {
      return Files.readSymbolicLink(Path.of("/proc/" + pid + "/exe")).toString();
    } catch (IOException e) {
      return "";
    }
  }

  private static List<Integer> numbersIn(String folder) {
    String[] names = new File(folder).list();
    List<Integer> numbers = new ArrayList<>();
    for (String name : names == null ? new String[0] : names) {
      numbers.add((int) number(name, 10));
    }
    return numbers;
  }

  private static String field(String text, String name) {
    int start = text.startsWith(name + ":\t") ? 0 : text.indexOf("\n" + name + ":\t");
    if (start < 0) {
      return "";
    }
    int value = text.indexOf('\t', start) + 1;
    int end = text.indexOf('\n', value);
    return text.substring(value, end < 0 ? text.length() : end);
  }

  private static long number(String text, int radix) {
    try {
      return text.isEmpty() ? 0 : Long.parseUnsignedLong(text, radix);
    } catch (NumberFormatException e) {
      return 0;
    }
  }
}
