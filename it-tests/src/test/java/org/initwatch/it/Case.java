package org.initwatch.it;

import static org.initwatch.it.Product.CHECKOUT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One run of a case in {@code src/test/cases}, such as {@code phdr-walk-dladdr/hang}. */
record Case(String name, String run, JsonNode description) {
  private static final Path SOURCES = CHECKOUT.resolve("it-tests/src/test/cases");
  private static final boolean WITH_LLVM = Boolean.getBoolean("llvm");
  private static final String COMPILERS =
      (WITH_LLVM ? SOURCES.resolveSibling("llvm") + ":" : "") + System.getenv("PATH");
  private static final Path BUILT =
      Product.target("cases-" + Runtime.version().feature() + (WITH_LLVM ? "-llvm" : ""));

  /** These are other programs with LLVM's runtimes, also without initwatch. */
  private static final Map<String, String> NOT_WITH_LLVM =
      Map.of(
          "fork-openmp-pool/hang", "libomp survives a fork",
          "fork-openmp-pool/fixed", "libomp 14 hangs when it is paused in a fork handler",
          "static-guard-before-main/hang", "libc++abi aborts at a static that needs itself",
          "timed-lock-calls/hang",
              "libc++ makes a shared mutex of a condition variable, which has no owner");

  /** On Arm a library's few thread-local variables take no lock while static room is left. */
  private static final Map<String, Map<String, String>> ON_ARM =
      Map.of("tls-first-touch", Map.of("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=0"));

  private static final Set<String> BUILT_NOW = new HashSet<>();

  static Case named(String nameAndRun) throws IOException {
    String[] parts = nameAndRun.split("/", 2);
    return new Case(
        parts[0], parts[1], Product.json(SOURCES.resolve(parts[0]).resolve("case.json")));
  }

  static List<Case> all() throws IOException {
    List<Case> cases = new ArrayList<>();
    try (Stream<Path> folders = Files.list(SOURCES)) {
      for (Path folder : folders.filter(Files::isDirectory).sorted().toList()) {
        JsonNode description = Product.json(folder.resolve("case.json"));
        description
            .get("runs")
            .fieldNames()
            .forEachRemaining(
                run -> cases.add(new Case(folder.getFileName().toString(), run, description)));
      }
    }
    return cases;
  }

  /** Skips the test if this machine or JDK cannot have the case. */
  void assumeItCanRun() {
    assumeFalse(description.path("gpu").asBoolean(), "it needs a GPU; see it-tests/gpu/check");
    assumeFalse(WITH_LLVM && NOT_WITH_LLVM.containsKey(toString()), NOT_WITH_LLVM.get(toString()));
    int newest = description.path("maxJdk").asInt(Integer.MAX_VALUE);
    assumeTrue(Runtime.version().feature() <= newest, "it needs JDK " + newest + " or older");
  }

  /** The rule and the sorted participants of each finding, as one line. */
  List<String> expectedFindings() throws IOException {
    return Files.readAllLines(SOURCES.resolveSibling("resources/case-findings.txt")).stream()
        .filter(line -> line.startsWith(this + " "))
        .map(line -> line.substring(line.indexOf(' ') + 1))
        .toList();
  }

  boolean needsConda() {
    return description.has("conda");
  }

  String expectedVerdict() {
    return spec().get("expect").asText();
  }

  boolean isToBeProved() {
    return expectedVerdict().endsWith("proved");
  }

  List<String> expectedNames() {
    return Product.texts(spec().path("names"));
  }

  /** Patterns that the first 40 lines of its report must match. */
  List<String> expectedWords() {
    return Product.texts(spec().path("says"));
  }

  /** Builds the case if that is still to do, and returns where its commands run. */
  Path folder() throws Exception {
    Path out = BUILT.resolve(name);
    synchronized (description.has("conda") ? Case.class : name.intern()) {
      if (isFirstUse()) {
        if (needsConda()) {
          Conda.install(name, Product.texts(description.get("conda")));
        }
        Product.Result build =
            Product.build(
                SOURCES,
                Map.of("CONDA_PREFIX", conda().toString(), "PATH", COMPILERS),
                List.of(SOURCES.resolve(name).resolve("build").toString(), out.toString()));
        assertEquals(
            0,
            build.status(),
            "building " + name + " failed; ./test installs what the cases need\n" + build);
      }
    }
    return out;
  }

  private boolean isFirstUse() {
    synchronized (BUILT_NOW) {
      return BUILT_NOW.add(name);
    }
  }

  List<String> command() {
    return Product.texts(spec().get("cmd")).stream().map(this::fill).toList();
  }

  Map<String, String> variables() {
    Map<String, String> variables =
        new HashMap<>(ArmMachine.IS_USED ? ON_ARM.getOrDefault(name, Map.of()) : Map.of());
    spec()
        .path("env")
        .forEachEntry((variable, value) -> variables.put(variable, fill(value.asText())));
    return variables;
  }

  /** Runs it after a prefix such as {@code initwatch run --}. */
  Product.Result execute(String... prefix) throws Exception {
    return Product.execute(folder(), variables(), Product.join(List.of(prefix), command()));
  }

  /** Whether it is there to look stuck, or to notice a stop. */
  boolean temptsTheWatcher() {
    return name.startsWith("healthy-") || description.path("topic").asText().equals("harm");
  }

  Product.Running start(String... prefix) throws Exception {
    return Product.start(folder(), variables(), Product.join(List.of(prefix), command()));
  }

  private JsonNode spec() {
    return description.get("runs").get(run);
  }

  private Path conda() {
    return Conda.folder(name);
  }

  private String fill(String text) {
    return text.replace("{out}", BUILT.resolve(name).toString())
        .replace("{conda}", conda().toString());
  }

  @Override
  public String toString() {
    return name + "/" + run;
  }
}
