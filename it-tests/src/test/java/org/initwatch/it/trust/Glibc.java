package org.initwatch.it.trust;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.initwatch.it.Product;

/**
 * glibc's tests of threads, the loader, timers and asynchronous I/O, on the glibc built for them.
 */
final class Glibc implements Source {
  private static final List<String> FOLDERS = List.of("nptl", "rt", "dlfcn", "elf");
  private static final String DRIVER_MARK = "TIMEOUTFACTOR";

  @Override
  public String name() {
    return "glibc";
  }

  @Override
  public List<Unit> units(Path scratch) throws Exception {
    GlibcBuild build = GlibcBuild.cached();
    List<Unit> units = new ArrayList<>();
    for (String folder : FOLDERS) {
      for (Map.Entry<String, List<String>> test : build.tests(folder).entrySet()) {
        // The driver's own time limits assume an idle machine.
        List<String> command = Product.join(List.of("env", "TIMEOUTFACTOR=5"), test.getValue());
        units.addAll(forms(folder, build.program(folder, test.getKey()), command));
      }
    }
    // Some use a fixed name in /tmp, so the two forms of a test must not run side by side.
    units.sort(Comparator.comparing(unit -> unit.name().endsWith("--direct")));
    return units;
  }

  @Override
  public int unitsPerCore() {
    return 3;
  }

  @Override
  public Duration limit() {
    return Duration.ofMinutes(6);
  }

  private static List<Unit> forms(String folder, Path program, List<String> command)
      throws IOException {
    String content = Files.readString(program, ISO_8859_1);
    // A static test names no loader in its first page. It would run unwatched, and prove nothing.
    if (!content.substring(0, 4096).contains("/elf/ld")) {
      return List.of();
    }
    String name = folder + "/" + program.getFileName();
    // The order of lines matters to the loader's tests, but threads print in any order.
    if (!folder.equals("nptl") && !folder.equals("rt")) {
      return List.of(Unit.program(name, command));
    }
    Unit forked = Unit.program(name, command).steadiedBy(Glibc::sorted);
    if (!folder.equals("nptl") || !content.contains(DRIVER_MARK)) {
      return List.of(forked);
    }
    // The test driver forks, and waits with an alarm set. The rules treat a forked child and an
    // alarm specially, so the thread tests also run without the driver.
    List<String> direct = new ArrayList<>(command);
    direct.add(command.indexOf(program.toString()) + 1, "--direct");
    return List.of(forked, Unit.program(name + "--direct", direct).steadiedBy(Glibc::sorted));
  }

  private static String sorted(String text) {
    return text.lines().sorted().collect(joining("\n"));
  }
}
