package org.initwatch.it.trust;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.initwatch.it.Product;

/** glibc and its tests, built once from the glibc-source package and kept in the user's cache. */
final class GlibcBuild {
  private static final Path PACKAGE = Path.of("/usr/src/glibc");
  private static final String JOBS = "-j" + Runtime.getRuntime().availableProcessors();

  private final Path source;
  private final Path build;

  private GlibcBuild(Path folder) {
    source = folder.resolve("source");
    build = folder.resolve("build");
  }

  static GlibcBuild cached() throws Exception {
    String version =
        Commands.prepare(
            Path.of("/"), List.of("dpkg-query", "-W", "-f=${Version}", "glibc-source"));
    String cache =
        System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
    GlibcBuild glibc = new GlibcBuild(Path.of(cache, "initwatch-trust", "glibc-" + version));
    glibc.buildLibraries();
    return glibc;
  }

  /** The command line of each test in one of glibc's folders, environment included, by name. */
  Map<String, List<String>> tests(String folder) throws Exception {
    buildTests(folder);
    Map<String, List<String>> tests = new TreeMap<>();
    for (Path note : files(build.resolve(folder), ".out")) {
      String name = note.getFileName().toString().replace(".out", "");
      String text = Files.readString(note);
      if (text.startsWith("env\0")) {
        // As under make, a test starts in its source folder, where some read a file.
        String line =
            "env\0--chdir=" + source.resolve(folder) + text.substring(3, text.length() - 1);
        tests.put(name, List.of(line.split("\0", -1)));
      }
    }
    assertTrue(tests.size() > 10, "glibc's tests did not build; see " + log(folder));
    return tests;
  }

  Path program(String folder, String test) {
    return build.resolve(folder).resolve(test);
  }

  private void buildLibraries() throws Exception {
    if (Files.exists(log("libraries"))) {
      return;
    }
    System.out.println("building glibc in " + build + "; this is done once");
    Commands.emptied(source);
    Commands.emptied(build);
    String archive = files(PACKAGE, ".tar.xz").get(0).toString();
    Commands.prepare(source, List.of("tar", "--strip-components=1", "-xf", archive));
    // With hard-coded paths a test is an ordinary program, and not an argument to ld.so.
    Commands.prepare(
        build,
        List.of(
            source.resolve("configure").toString(),
            "--prefix=/usr",
            "--enable-hardcoded-path-in-tests",
            "--disable-werror",
            "--disable-nscd",
            "--disable-crypt",
            "--without-selinux",
            "CFLAGS=-O2",
            "CXXFLAGS=-O2"));
    Files.writeString(log("libraries"), Commands.prepare(build, List.of("make", "-s", JOBS)));
  }

  // make runs each test through test-wrapper and keeps its output. With printf as the wrapper, no
  // test runs, and the output is the command line. Tests that are scripts, or need a container or
  // gdb, are left out.
  private void buildTests(String folder) throws Exception {
    if (Files.exists(log(folder))) {
      return;
    }
    System.out.println("building glibc's tests of " + folder + "; this is done once");
    List<String> make =
        List.of(
            "make",
            "-r",
            "-s",
            "-k",
            JOBS,
            "objdir=" + build,
            "subdir=" + folder,
            "..=../",
            "test-wrapper=printf '%s\\0'",
            "tests-special=",
            "tests-container=",
            "tests-printers=",
            "tests");
    // A test that a newer compiler rejects need not stop the rest.
    Product.Result result = Commands.execute(source.resolve(folder), Duration.ofHours(1), make);
    assertTrue(result.status() == 0 || result.status() == 2, result::toString);
    Files.writeString(log(folder), result.toString());
  }

  /** Written when a step has succeeded. */
  private Path log(String step) {
    return build.resolve("built-" + step + ".log");
  }

  private static List<Path> files(Path folder, String ending) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(ending)).sorted().toList();
    }
  }
}
