package org.initwatch.it;

import static org.initwatch.it.JavaPrograms.AGENT;
import static org.initwatch.it.JavaPrograms.command;
import static org.initwatch.it.JavaPrograms.watch;
import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.it.JavaPrograms.Watched;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The agent initialises nothing of the JDK that the program's threads could race for. */
class AgentFootprintIT {
  private static final String USES_MANY_HOOKS =
      "Hazards.classUsedUnderTheMonitorThatItsInitialiserTakes";

  /** A class with no initialiser has "(no method)" after its name. */
  private static final Pattern INITIALISED_OR_LOADED =
      Pattern.compile("Initializing '([^']+)' \\(|Loaded library \\S*/([^/,]+),");

  /** None of these loads a library, starts a thread or calls the program. */
  private static final List<String> ALLOWED =
      List.of(
          // The agent itself.
          "org/initwatch/.*|java/lang/Initwatch(Hooks|HoldTable)|libinitwatch.*",
          // The class loader reads the manifest of the agent's jar, as it does of any other.
          "java/lang/Package\\$VersionInfo|java/util/jar/Attributes\\$Name|java/util/TreeMap",
          // The agent's classes are defined by reflection, which generates code.
          "jdk/internal/reflect/.*|jdk/internal/classfile/.*|sun/invoke/util/.*",
          "java/lang/invoke/(ClassSpecializer|MethodHandle).*|java/lang/ClassValue.*",
          // Modules are given access to the hooks.
          "java/lang/Module\\$ReflectionData|jdk/internal/module/Modules",
          // A hazard's place is taken from a stack trace.
          "java/lang/StackTraceElement.*",
          // These only set constants.
          "java/lang/(ClassNotFoundException|StringUTF16|Long\\$LongCache)",
          "java/util/(BitSet|Collections\\$EmptyIterator)");

  @TempDir Path scratch;

  @Test
  void itInitialisesAndLoadsLittleMoreThanAnEmptyAgent() throws Exception {
    Path empty = JavaPrograms.folder().resolve("empty-agent.jar");
    Product.execute(scratch, Map.of(), logging("empty", "-javaagent:" + empty));
    Product.execute(scratch, Map.of(), logging("alone", "-javaagent:" + AGENT));
    watch(scratch, logging("run")).assertVerdict("hazard");

    for (String way : List.of("alone", "run")) {
      Set<String> added = footprint(way);
      added.removeAll(footprint("empty"));
      assertTrue(added.stream().anyMatch(name -> name.startsWith("libinitwatch")), way);
      assertTrue(added.contains("org/initwatch/agent/record/Holds"), way);
      added.removeIf(name -> ALLOWED.stream().anyMatch(name::matches));
      assertEquals(Set.of(), added, way);
    }
  }

  @Test
  void aloneItReportsARaceForTheJdksChannels() throws Exception {
    assumeTrue(JavaPrograms.RELEASE == 17, "later JDKs have a lock for each library");
    String agent = "-javaagent:" + AGENT + "=on-deadlock=kill,log=log";
    Product.Result result =
        Product.execute(scratch, Map.of(), command("Channels.firstUsedDuringALoad", agent));
    assertContains(
        result.err(),
        "DEADLOCK",
        "sun.nio.ch.IOUtil",
        "libchannels.so",
        "Channels.firstUsedDuringALoad (Channels.java:");
  }

  @Test
  void channelsThatAreReadyBeforeTheLoadAreClean() throws Exception {
    Watched run = watch(scratch, command("Channels.firstUsedBeforeALoad"));
    run.assertVerdict("clean");
    assertEquals(new Product.Result(0, "done\n", ""), run.result());
  }

  private static List<String> logging(String name, String... options) throws Exception {
    List<String> all =
        Product.join(List.of(options), List.of("-Xlog:class+init,library:file=" + name + ".txt"));
    return command(USES_MANY_HOOKS, all.toArray(String[]::new));
  }

  private Set<String> footprint(String name) throws Exception {
    Set<String> names = new TreeSet<>();
    Matcher line = INITIALISED_OR_LOADED.matcher(Files.readString(scratch.resolve(name + ".txt")));
    while (line.find()) {
      names.add(line.group(line.group(1) == null ? 2 : 1));
    }
    // The JVM's generated classes have an address in their names.
    names.removeIf(each -> each.contains("+0x"));
    return names;
  }
}
