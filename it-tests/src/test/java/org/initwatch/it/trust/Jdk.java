package org.initwatch.it.trust;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The JDK's own tools, which are large Java programs, and javac under each collector. */
final class Jdk implements Source {
  private static final Path PROGRAM = Commands.RESOURCES.resolve("Pools.java");

  @Override
  public String name() {
    return "java";
  }

  @Override
  public List<Unit> units(Path folder) {
    Stream<Unit> compilers = Stream.of("G1", "Serial", "Parallel", "Z").map(Jdk::javac);
    Stream<Unit> tools =
        Stream.of(
            Unit.program("source-launcher", "java", PROGRAM.toString()),
            Unit.script(
                "javadoc",
                "javadoc -quiet -notimestamp -private -Xdoclint:none -d out \"$1\"; cksum out/*.html",
                PROGRAM),
            Unit.script(
                "javap",
                "javap -c -p java.lang.String java.util.concurrent.ConcurrentHashMap java.lang.Character | cksum"),
            Unit.script("jdeps", "jdeps -summary -m java.sql"),
            Unit.script(
                "jar",
                "seq 5000000 | split -l 100000; jar cfM all.jar x*; rm x*; jar xf all.jar; cat x* | cksum"),
            Unit.script(
                    "jshell",
                    "echo 'System.out.println(IntStream.range(0, 9999).parallel().sum())' | jshell -s -J-Djava.util.prefs.userRoot=. -")
                .ignoring("(?m)^.* java.util.prefs.FileSystemPreferences.*$"),
            Unit.script(
                "keytool",
                "keytool -genkeypair -keyalg RSA -keystore keys -storepass scratch -dname CN=test; keytool -list -keystore keys -storepass scratch | grep contains"));
    return Stream.concat(compilers, tools).toList();
  }

  @Override
  public List<Unit> sample(Path folder) {
    return List.of(javac("G1"));
  }

  private static Unit javac(String collector) {
    return Unit.script(
        "javac-" + collector,
        "javac -J-XX:+Use" + collector + "GC -J-Xmx256m -d . \"$1\"; cksum *.class",
        PROGRAM);
  }
}
