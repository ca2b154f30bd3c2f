package org.initwatch.runtime;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Workaround;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.Place;
import org.jspecify.annotations.Nullable;

/** Asks every {@link KnownRuntime}, so that no other code has to name one. */
public final class Runtimes {
  private static final int CACHE_LIMIT = 1 << 14;

  private static final List<KnownRuntime> LOWEST_FIRST =
      ServiceLoader.load(KnownRuntime.class, KnownRuntime.class.getClassLoader()).stream()
          .map(ServiceLoader.Provider::get)
          .sorted(
              Comparator.comparing(KnownRuntime::layer)
                  .thenComparing(runtime -> runtime.getClass().getName()))
          .toList();
  private static final Map<String, LibraryRole> LIBRARIES = new ConcurrentHashMap<>();
  private static final Map<String, FunctionRole> FUNCTIONS = new ConcurrentHashMap<>();
  private static final Map<String, Boolean> CLASSES = new ConcurrentHashMap<>();

  private static final Map<String, Optional<String>> COLLECTIVES = new ConcurrentHashMap<>();
  private static final Map<String, SourceRole> SCRIPTS = new ConcurrentHashMap<>();

  private Runtimes() {}

  /** In the order in which they must run. */
  public static List<RuntimeProbe> newProbes() {
    return answers(KnownRuntime::newProbe);
  }

  public static LibraryRole roleOfLibrary(String path) {
    return cached(LIBRARIES, path, Runtimes::findRoleOfLibrary);
  }

  private static LibraryRole findRoleOfLibrary(String path) {
    String name = Names.fileName(path);
    return name.isEmpty() || Names.isShim(name)
        ? LibraryRole.SUPPORT
        : first(runtime -> runtime.roleOfLibrary(name)).orElse(LibraryRole.PROGRAM);
  }

  /** Whether it only acts for its callers, as the C library does. So does code with no file. */
  public static boolean isSupportLibrary(String path) {
    return roleOfLibrary(path) != LibraryRole.PROGRAM;
  }

  public static boolean isLoader(String path) {
    return roleOfLibrary(path) == LibraryRole.LOADER;
  }

  public static boolean isSupportClass(String name) {
    return cached(
        CLASSES,
        name,
        key -> LOWEST_FIRST.stream().anyMatch(runtime -> runtime.isSupportClass(key)));
  }

  /** For a name that may be a library's or a class's. */
  public static boolean isSupport(String name) {
    return isSupportLibrary(name) || isSupportClass(name);
  }

  public static boolean isInterpreter(String path) {
    return LOWEST_FIRST.stream().anyMatch(runtime -> runtime.isInterpreter(path));
  }

  /** Whether the calls of a binary are really those of the script that is running. */
  public static boolean actsForScript(String path) {
    return isInterpreter(path)
        || LOWEST_FIRST.stream()
            .anyMatch(runtime -> runtime.makesForeignCalls(Names.fileName(path)));
  }

  public static boolean isGpuDriver(String path) {
    return LOWEST_FIRST.stream().anyMatch(runtime -> runtime.isGpuDriver(Names.fileName(path)));
  }

  public static Optional<String> formerLockSiteOf(Place site) {
    Library user = site.library();
    return user == null ? Optional.empty() : first(runtime -> runtime.formerLockSiteOf(user));
  }

  public static boolean runsWhileStarterWaits(String function) {
    return LOWEST_FIRST.stream().anyMatch(runtime -> runtime.runsWhileStarterWaits(function));
  }

  public static boolean hasOneCaller(String function) {
    return LOWEST_FIRST.stream().anyMatch(runtime -> runtime.hasOneCaller(function));
  }

  /** For a script's frame. */
  public static SourceRole roleOfScript(Frame frame) {
    return cached(
        SCRIPTS,
        frame.file(),
        file -> first(runtime -> runtime.roleOfScript(file)).orElse(SourceRole.OWN));
  }

  public static String shortPath(String file) {
    return first(runtime -> runtime.shortPath(file)).orElseGet(() -> Names.fileName(file));
  }

  /** Empty if no script was running. */
  public static List<Frame> sourceStack(List<Frame> frames, List<Event.CrashedCall> calls) {
    return calls.isEmpty()
        ? List.of()
        : first(runtime -> runtime.sourceStack(frames, calls)).orElse(List.of());
  }

  public static FunctionRole roleOf(String function) {
    return cached(
        FUNCTIONS,
        function,
        key -> first(runtime -> runtime.roleOfFunction(key)).orElse(FunctionRole.NONE));
  }

  public static Optional<String> collectiveName(Frame frame) {
    return frame.isScript()
        ? first(runtime -> runtime.collectiveName(frame))
        : collectiveName(frame.function()).or(() -> collectiveName(frame.callee()));
  }

  private static Optional<String> collectiveName(String function) {
    return cached(
        COLLECTIVES,
        function,
        key -> first(runtime -> runtime.collectiveName(Names.plainFunction(key))));
  }

  public static boolean leavesJob(String collective) {
    return LOWEST_FIRST.stream().anyMatch(runtime -> runtime.leavesJob(collective));
  }

  public static List<ToolEntry> toolEntries() {
    return LOWEST_FIRST.stream()
        .flatMap(runtime -> runtime.toolEntries().stream())
        .sorted(Comparator.comparing(ToolEntry::activity))
        .toList();
  }

  /** The function that a tool's start-up runs; empty for any other activity. */
  public static String toolFunction(Activity activity) {
    return toolEntry(activity).map(ToolEntry::function).orElse("");
  }

  private static Optional<ToolEntry> toolEntry(Activity activity) {
    return activity.isToolStart()
        ? toolEntries().stream().filter(entry -> entry.activity() == activity).findFirst()
        : Optional.empty();
  }

  public static List<KnownRuntime.Singleton> singletons() {
    return answers(KnownRuntime::singleton);
  }

  public static List<KnownRuntime.Service> services() {
    return answers(KnownRuntime::service);
  }

  /** The highest layer that knows the resource has the last word. */
  public static Optional<String> describe(Resource resource, String label) {
    return last(runtime -> runtime.describe(resource, label));
  }

  /** The same. */
  public static Optional<String> fix(Situation situation) {
    return last(runtime -> runtime.fix(situation));
  }

  /** Advice with the workaround, if any, that a runtime has for the situation. */
  public static Advice advice(String culprit, Situation situation, List<Advice.Trigger> triggers) {
    // A fault in a tool's start-up goes away with the tool.
    Workaround workaround =
        situation.activities().stream()
            .flatMap(activity -> toolEntry(activity).stream())
            .map(ToolEntry::withoutTool)
            .findFirst()
            .or(() -> first(runtime -> runtime.workaround(situation)))
            .orElse(null);
    return new Advice(culprit, situation, workaround, triggers);
  }

  public static Optional<String> effectOf(Workaround workaround) {
    return first(runtime -> runtime.effectOf(workaround));
  }

  public static List<KnownRuntime.Term> termsIn(List<Step> steps) {
    return steps.stream()
        .flatMap(step -> answers(runtime -> runtime.termIn(step)).stream())
        .distinct()
        .toList();
  }

  private static <T> Optional<T> first(Function<KnownRuntime, @Nullable T> question) {
    return answers(question).stream().findFirst();
  }

  private static <T> Optional<T> last(Function<KnownRuntime, @Nullable T> question) {
    return answers(question).stream().reduce((lower, higher) -> higher);
  }

  private static <T> List<T> answers(Function<KnownRuntime, @Nullable T> question) {
    List<T> answers = new ArrayList<>(1);
    for (KnownRuntime runtime : LOWEST_FIRST) {
      T answer = question.apply(runtime);
      if (answer != null) {
        answers.add(answer);
      }
    }
    return answers;
  }

  // Every frame of every look is asked about.
  private static <T> T cached(Map<String, T> cache, String key, Function<String, T> find) {
    T known = cache.get(key);
    if (known == null) {
      if (cache.size() > CACHE_LIMIT) {
        cache.clear();
      }
      known = find.apply(key);
      cache.put(key, known);
    }
    return known;
  }
}
