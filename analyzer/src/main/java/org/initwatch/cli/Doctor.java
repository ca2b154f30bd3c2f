package org.initwatch.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.binary.Processor;
import org.initwatch.event.Failure;
import org.initwatch.event.Printable;
import org.initwatch.policy.Release;
import org.initwatch.process.live.LiveProcess;
import org.initwatch.process.live.Procfs;
import org.initwatch.report.text.Terminal;
import org.initwatch.store.LogFolders;
import org.jspecify.annotations.Nullable;

/** Checks that this machine lets initwatch work, and says how to mend what does not. */
final class Doctor {
  private static final String OLDEST_GLIBC = "2.17";
  private static final long MEBIBYTE = 1 << 20;

  /** What a journal can grow to. */
  private static final long AMPLE_ROOM = 64 * MEBIBYTE;

  private static final long LEAST_ROOM = MEBIBYTE;
  private static final Pattern FILE_LIMIT = Pattern.compile("Max file size +(\\d{1,18}) ");
  private static final String ALLOW_PTRACE =
      "Give the container --cap-add=SYS_PTRACE, or ask for sysctl kernel.yama.ptrace_scope=1.";

  private Doctor() {}

  /** Prints each check as it is made, and returns how many failed. */
  static int examine(@Nullable Path log, PrintStream out) {
    List<Supplier<Check>> checks =
        new ArrayList<>(
            List.of(
                Doctor::installation,
                Doctor::glibc,
                Doctor::java,
                Doctor::procfs,
                () -> ptrace(kernelSetting("yama/ptrace_scope"), mayTraceAnyone()),
                Doctor::symbols,
                () -> room(Path.of(System.getProperty("java.io.tmpdir")), "TMPDIR")));
    if (LiveProcess.ARCHITECTURE.processor() == Processor.AARCH64) {
      checks.add(
          1,
          () ->
              Check.note(
                  "processor",
                  "aarch64, where initwatch was tested only under emulation, and with no GPU",
                  "docs/arm.md says which parts have run."));
    }
    if (log != null) {
      checks.add(() -> room(log, "--log"));
    }
    checks.add(Doctor::selfTest);
    int failed = 0;
    for (Supplier<Check> each : checks) {
      Check check = each.get();
      failed += check.result() == Check.Result.FAIL ? 1 : 0;
      Terminal.show(out, check.text());
      out.flush();
    }
    return failed;
  }

  private static Check installation() {
    List<String> missing =
        List.of("bin/initwatch", "lib/libinitwatch.so", "lib/initwatch-agent.jar", "lib/demo/app")
            .stream()
            .filter(file -> !Files.isReadable(Installation.home().resolve(file)))
            .toList();
    String home = Printable.of(Installation.home().toString());
    return missing.isEmpty()
        ? Check.ok("installation", "initwatch " + Release.VERSION + " in " + home)
        : Check.fail(
            "installation",
            home + " lacks " + String.join(", ", missing),
            "Unpack or build it again.");
  }

  private static Check glibc() {
    NativeLibraries.C libc = NativeLibraries.c();
    return libc == null
        ? Check.fail(
            "glibc",
            Printable.of(NativeLibraries.whyNoC()) + ", so it cannot sample spinning threads",
            NativeLibraries.REMEDY)
        : glibc(libc.gnu_get_libc_version());
  }

  static Check glibc(String version) {
    return Arrays.compare(numbersOf(version), numbersOf(OLDEST_GLIBC)) >= 0
        ? Check.ok("glibc", version + "; the shim needs " + OLDEST_GLIBC)
        : Check.fail(
            "glibc",
            version + " is older than the " + OLDEST_GLIBC + " that the shim needs",
            "Run the program in a container with a newer one.");
  }

  private static int[] numbersOf(String version) {
    return Pattern.compile("\\d{1,6}")
        .matcher(version)
        .results()
        .mapToInt(number -> Integer.parseInt(number.group()))
        .toArray();
  }

  private static Check java() {
    String found = System.getProperty("java.vendor") + " " + System.getProperty("java.version");
    boolean bundled = Path.of(System.getProperty("java.home")).startsWith(Installation.home());
    String needs = bundled ? buildFacts().getProperty("runtime-needs-glibc", "") : "";
    if (!needs.isEmpty() && !needs.equals(OLDEST_GLIBC)) {
      return Check.note(
          "Java",
          found + ", bundled; it needs glibc " + needs,
          "On older nodes use record, or name another Java in INITWATCH_JAVA.");
    }
    found += bundled ? ", bundled" : " in " + Printable.of(System.getProperty("java.home"));
    return System.getProperty("java.vm.info", "").contains("sharing")
        ? Check.ok("Java", found)
        : Check.note(
            "Java",
            found + "; lib/analyzer.jsa does not fit, so the watcher starts more slowly",
            "It fits one Java and one time stamp of analyzer.jar: copy with tar or cp -a.");
  }

  private static Properties buildFacts() {
    Properties facts = new Properties();
    try (InputStream in = Files.newInputStream(Installation.home().resolve("BUILD"))) {
      facts.load(in);
      return facts;
    } catch (IOException notAPackage) {
      return facts;
    }
  }

  // On another process: one may always read one's own.
  private static Check procfs() {
    Process child;
    try {
      child = Demo.startUnwatched();
    } catch (IOException | Failure e) {
      return Check.fail(
          "/proc",
          "the test program does not start: " + Printable.of(Failure.reason(e)),
          "Unpack initwatch again, on a file system that is not mounted noexec.");
    }
    try {
      return Procfs.read((int) child.pid(), "syscall").isEmpty()
          ? Check.fail(
              "/proc",
              "/proc/PID/syscall of a child cannot be read, so only recorded locks are seen",
              "Mount /proc. " + ALLOW_PTRACE)
          : Check.ok("/proc", "the threads of a child can be read");
    } finally {
      child.destroyForcibly();
    }
  }

  static Check ptrace(String yamaScope, boolean privileged) {
    if (yamaScope.equals("3") || (yamaScope.equals("2") && !privileged)) {
      return Check.fail(
          "ptrace",
          "kernel.yama.ptrace_scope is " + yamaScope + ", which forbids it",
          yamaScope.equals("3") ? "Only a reboot with a lower value lifts that." : ALLOW_PTRACE);
    }
    return yamaScope.equals("1") && !privileged
        ? Check.note(
            "ptrace",
            "kernel.yama.ptrace_scope is 1: run works, and attach is refused",
            "Attach as root, or ask for sysctl kernel.yama.ptrace_scope=0.")
        : Check.ok("ptrace", "the kernel's settings allow run and attach");
  }

  private static boolean mayTraceAnyone() {
    int capSysPtrace = 19;
    Matcher rights = Pattern.compile("CapEff:\\s*(\\p{XDigit}{1,16})").matcher(ownFile("status"));
    return rights.find() && (Long.parseUnsignedLong(rights.group(1), 16) >> capSysPtrace & 1) != 0;
  }

  private static Check symbols() {
    if (NativeLibraries.demangler() == null) {
      return Check.note(
          "symbols",
          "without libstdc++.so.6 and libdw.so.1, stacks have mangled names and no line numbers",
          "Install libstdc++6 and libdw1 (Debian), or libstdc++ and elfutils-libs (Red Hat).");
    }
    return NativeLibraries.dwarf() == null
        ? Check.note(
            "symbols",
            "without libdw.so.1, stacks have no file names or line numbers",
            "Install libdw1 (Debian) or elfutils-libs (Red Hat).")
        : Check.ok("symbols", "C++ names and source lines can be read");
  }

  private static Check room(Path folder, String setting) {
    // A run makes the folders that are missing, and this check should leave none behind.
    Path existing = folder.toAbsolutePath();
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    String name = Printable.of(folder.toString());
    try {
      LogFolders.remove(Files.createTempDirectory(existing, "initwatch-doctor"));
    } catch (IOException e) {
      return Check.fail(
          "room for logs",
          "cannot write in " + name + ": " + Printable.of(Failure.reason(e)),
          "Set " + setting + " to a folder that you may write in.");
    }
    Matcher limit = FILE_LIMIT.matcher(ownFile("limits"));
    return room(
        name,
        setting,
        existing.toFile().getUsableSpace(),
        limit.find() ? Long.parseLong(limit.group(1)) : Long.MAX_VALUE);
  }

  static Check room(String folder, String setting, long free, long fileLimit) {
    long room = Math.min(free, fileLimit);
    String found =
        fileLimit < Math.min(free, AMPLE_ROOM)
            ? "no file may exceed " + fileLimit / 1024 + " KiB"
            : free / MEBIBYTE + " MiB free in " + folder;
    String remedy =
        fileLimit < free ? "Raise ulimit -f." : "Free some, or set " + setting + " elsewhere.";
    return room < LEAST_ROOM
        ? Check.fail("room for logs", found, remedy)
        : room < AMPLE_ROOM
            ? Check.note("room for logs", found + "; a long run may lose records", remedy)
            : Check.ok("room for logs", found);
  }

  private static Check selfTest() {
    String said;
    try {
      Demo.Result result = Demo.run();
      if (result.found()) {
        return Check.ok("self-test", "a real livelock was found and named");
      }
      said =
          result
              .report()
              .lines()
              .filter(line -> line.startsWith("initwatch: "))
              .reduce((earlier, later) -> later)
              .orElse("nothing was reported");
    } catch (Failure e) {
      said = String.valueOf(e.getMessage());
    }
    return Check.fail(
        "self-test",
        "the livelock was not found (" + Printable.of(said) + ")",
        "Mend what failed above; initwatch demo shows the whole report. " + ALLOW_PTRACE);
  }

  private static String ownFile(String name) {
    return Procfs.read((int) ProcessHandle.current().pid(), name);
  }

  private static String kernelSetting(String name) {
    try {
      return Files.readString(Path.of("/proc/sys/kernel", name)).strip();
    } catch (IOException notInThisKernel) {
      return "";
    }
  }
}
