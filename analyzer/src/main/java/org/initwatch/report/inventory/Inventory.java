package org.initwatch.report.inventory;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Trait;
import org.initwatch.explain.Titles;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.report.text.LoadFlags;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** The libraries of one executable, over all its processes, and how each first came in. */
public final class Inventory {
  private final String executable;
  private final List<ProcessImage> processes = new ArrayList<>();
  private final Map<String, Arrival> arrivals = new LinkedHashMap<>();

  enum Way {
    LINKED,
    PRELOADED,
    OPENED,
    /** Such as NSS and iconv modules, or a dlopen from a library that does not see the shim. */
    UNSEEN
  }

  /**
   * How a library came in.
   *
   * @param by the library that needs or opens it, or empty
   * @param load the dlopen that brought it in, itself or as a dependency
   */
  record Arrival(Library library, Way way, String by, @Nullable Span load) {
    /** Its path, and what it really is. */
    String place() {
      return library.path()
          + (library.realName().isEmpty() ? "" : ", which is " + library.realName());
    }

    String how() {
      return switch (way) {
        case LINKED -> "linked by " + by;
        case PRELOADED -> "preloaded";
        case OPENED -> load == null ? "dlopen" : describe(load);
        case UNSEEN -> "loaded by glibc itself, or by a call that was not seen";
      };
    }
  }

  private Inventory(String executable) {
    this.executable = executable;
  }

  /** One for each executable, in the order in which they first ran. */
  static List<Inventory> of(List<Run> runs) {
    Map<String, Inventory> inventories = new LinkedHashMap<>();
    for (Run run : runs) {
      for (ProcessImage process : run.images()) {
        if (!process.program().isEmpty()) {
          inventories.computeIfAbsent(process.start().executable(), Inventory::new).add(process);
        }
      }
    }
    return List.copyOf(inventories.values());
  }

  /** That of one process alone. */
  static Inventory of(ProcessImage process) {
    Inventory inventory = new Inventory(process.start().executable());
    inventory.add(process);
    return inventory;
  }

  String executable() {
    return executable;
  }

  String program() {
    return Names.fileName(executable);
  }

  List<ProcessImage> processes() {
    return processes;
  }

  /** In the order of loading. */
  Collection<Arrival> arrivals() {
    return arrivals.values();
  }

  /** Whether it is one of the program's libraries, and not the kernel's or initwatch's. */
  static boolean isListed(Library library) {
    return !library.has(Trait.PROGRAM)
        && !Names.isShim(library.path())
        && library.path().contains("/");
  }

  /** The listed libraries that a process inherited or loaded, each once, in the order of paths. */
  public static List<Library> everLoaded(ProcessImage process) {
    Map<String, Library> byPath = new TreeMap<>();
    Stream.concat(process.libraries().stream(), process.mapped().stream())
        .filter(Inventory::isListed)
        .forEach(library -> byPath.putIfAbsent(library.path(), library));
    return List.copyOf(byPath.values());
  }

  /** Such as {@code dlopen by libfoo.so (RTLD_NOW), in libfoo.so constructor}. */
  static String describe(Span load) {
    Optional<Span> java =
        Optional.of(load)
            .filter(Inventory::isJavaLoad)
            .or(() -> Optional.ofNullable(load.parent()).filter(Inventory::isJavaLoad));
    Span call = java.orElse(load);
    String caller = call.caller().libraryName();
    String flags = java.isPresent() ? "" : LoadFlags.describe(load.flags());
    Span within = call.parent();
    return Titles.loadFunction(call.operation())
        + (caller.isEmpty() ? "" : " by " + caller)
        + (flags.isEmpty() ? "" : " (" + flags + ")")
        + (within == null ? "" : ", in " + Titles.of(within));
  }

  static boolean isJavaLoad(Span span) {
    return span.activity() == Activity.JAVA_LOAD || span.activity() == Activity.PANAMA_LOOKUP;
  }

  private void add(ProcessImage process) {
    processes.add(process);
    Map<Library, Span> openers = new HashMap<>();
    for (Span span : process.spans()) {
      Library subject = span.subject();
      if (span.activity().isLoad() && subject != null && span.start() <= subject.loadTime()) {
        // A constructor may open again a library whose load is still going on.
        openers.putIfAbsent(subject, span);
      }
    }
    Map<String, Library> needers = new HashMap<>();
    for (Library library : process.libraries()) {
      if (isListed(library)) {
        arrivals.computeIfAbsent(
            library.path(), unused -> arrival(process, library, openers.get(library), needers));
      }
      if (!Names.isShim(library.path())) {
        library
            .loaded()
            .needed()
            .forEach(name -> needers.putIfAbsent(Names.fileName(name), library));
      }
    }
  }

  private static Arrival arrival(
      ProcessImage process, Library library, @Nullable Span opener, Map<String, Library> needers) {
    Span load = library.loadedBy();
    String file = Names.fileName(library.path());
    // A load that hung or failed has no result, and is known by the name that it asked for.
    Span own =
        opener == null && load != null && Names.fileName(load.name()).equals(file) ? load : opener;
    if (own != null) {
      return new Arrival(library, Way.OPENED, own.caller().libraryName(), own);
    }
    Library needer = needers.getOrDefault(file, needers.get(library.loaded().soname()));
    if (needer != null) {
      return new Arrival(library, Way.LINKED, needer.name(), load);
    }
    return new Arrival(
        library, precedesLoader(process, library) ? Way.PRELOADED : Way.UNSEEN, "", null);
  }

  // glibc lists the preloads right after the program, and itself among what the program needs.
  private static boolean precedesLoader(ProcessImage process, Library library) {
    return process.forkedFrom() == null
        && process.libraries().stream()
            .takeWhile(each -> !Runtimes.isLoader(each.path()))
            .anyMatch(library::equals);
  }
}
