package org.initwatch.it.trust;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tests of Go's standard library, a package to a unit, and the go tool itself. */
final class Go implements Source {
  private static final String GO = "/usr/bin/go";
  // Linked externally, a Go program is dynamic and its threads are glibc's.
  private static final String DYNAMIC = "-ldflags=-linkmode=external";
  private static final List<String> PACKAGES =
      List.of(
          "os/signal",
          "os/user",
          "sync",
          "sync/atomic",
          "context",
          "os/exec",
          "io",
          "runtime/debug",
          "internal/singleflight");
  private static final Pattern RESULT = Pattern.compile("--- (PASS|FAIL|SKIP): (\\S+) \\(");
  private static final Map<String, String> RESULTS =
      Map.of("PASS", Observation.PASSED, "FAIL", Observation.FAILED, "SKIP", Observation.SKIPPED);

  @Override
  public String name() {
    return "go";
  }

  @Override
  public List<Unit> units(Path folder) throws Exception {
    List<Unit> units = new ArrayList<>();
    for (String name : PACKAGES) {
      units.add(tests(folder, name));
    }
    Path sources =
        Path.of(Commands.prepare(folder, List.of(GO, "env", "GOROOT")).strip(), "src").toRealPath();
    Commands.prepare(folder, List.of(GO, "build", DYNAMIC, "-o", "gofmt", "cmd/gofmt"));
    units.add(
        Unit.script("gofmt", "\"$1\" \"$2/runtime\" | cksum", folder.resolve("gofmt"), sources));
    units.add(
        Unit.script(
            "go-build",
            "GOCACHE=$PWD/cache GOPROXY=off "
                + GO
                + " build -trimpath -o built cmd/gofmt; cksum built"));
    return units;
  }

  private static Unit tests(Path folder, String name) throws Exception {
    String program = folder.resolve(name.replace('/', '-') + ".test").toString();
    Commands.prepare(folder, List.of(GO, "test", "-c", "-vet=off", DYNAMIC, "-o", program, name));
    return Unit.program(name.replace('/', '-'), program, "-test.v", "-test.short")
        .steadiedBy(Go::withoutProgress)
        .withTests((out, work) -> results(out));
  }

  // Parallel tests report in any order, and what they log is mostly times.
  private static String withoutProgress(String text) {
    return text.lines().filter(line -> !line.matches("(===|---|\\s).*")).collect(joining("\n"));
  }

  private static Map<String, String> results(String out) {
    Map<String, String> results = new TreeMap<>();
    for (Matcher result = RESULT.matcher(out); result.find(); ) {
      results.put(result.group(2), RESULTS.get(result.group(1)));
    }
    return results;
  }
}
