package org.initwatch.report.inventory;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Event;
import org.initwatch.event.Trait;
import org.initwatch.explain.Headlines;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.report.inventory.Sections.Row;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.ToolEntry;

/** For packagers: who loaded each library, what failed to load, and what is there twice. */
public final class LibsReport {
  private LibsReport() {}

  public static void print(List<Run> runs, PrintStream out) {
    for (Inventory program : Inventory.of(runs)) {
      int count = program.processes().size();
      out.println(program.executable() + (count > 1 ? " (" + count + " processes)" : ""));
      Sections.print(out, "In use", Services.inUse(program));
      Sections.print(out, "Libraries, in the order of loading", libraries(program));
      Sections.print(out, "Reached only by dlopen, which ldd does not show", onlyOpened(program));
      Sections.print(out, "Failed and optional loads", inEach(program, FailedLoads::in));
      for (KnownRuntime.Singleton runtime : Runtimes.singletons()) {
        Sections.print(
            out,
            "Several " + runtime.plural() + " in one process",
            inEach(program, process -> several(runtime.trait(), process)));
      }
      Sections.print(
          out, "Several copies of one library in one process", inEach(program, LibsReport::copies));
      Sections.print(out, "Profiler entry points", inEach(program, LibsReport::profilers));
      out.println();
    }
    runs.forEach(run -> run.images().forEach(process -> printCore(run, process, out)));
    runs.stream()
        .flatMap(run -> run.gaps().stream())
        .distinct()
        .forEach(gap -> out.println(Headlines.describe(gap)));
  }

  // A core does not say how they came in.
  private static void printCore(Run run, ProcessImage process, PrintStream out) {
    Event.Core core = process.core();
    if (core != null) {
      out.println(run.start().program() + ", from " + core.file());
      Sections.print(
          out,
          "Libraries, with their build ids",
          process.libraries().stream()
              .map(
                  each ->
                      new Row(each.name(), (each.path() + " " + each.loaded().buildId()).strip()))
              .toList());
      out.println();
    }
  }

  private static List<Row> inEach(Inventory program, Function<ProcessImage, List<Row>> rows) {
    return program.processes().stream().flatMap(process -> rows.apply(process).stream()).toList();
  }

  private static List<Row> libraries(Inventory program) {
    return program.arrivals().stream()
        .map(arrival -> new Row(arrival.library().name(), arrival.how() + "; " + arrival.place()))
        .toList();
  }

  private static List<Row> onlyOpened(Inventory program) {
    Map<Span, List<String>> dependencies = new HashMap<>();
    for (Inventory.Arrival arrival : program.arrivals()) {
      if (arrival.way() == Inventory.Way.LINKED && arrival.load() != null) {
        dependencies
            .computeIfAbsent(arrival.load(), unused -> new ArrayList<>())
            .add(arrival.library().name());
      }
    }
    List<Row> rows = new ArrayList<>();
    for (Inventory.Arrival arrival : program.arrivals()) {
      if (arrival.way() == Inventory.Way.OPENED || arrival.way() == Inventory.Way.UNSEEN) {
        List<String> brought = dependencies.getOrDefault(arrival.load(), List.of());
        rows.add(
            new Row(
                arrival.library().name(),
                arrival.library().path()
                    + (brought.isEmpty() ? "" : "; brings " + String.join(", ", brought))));
      }
    }
    return rows;
  }

  // A fork that loaded nothing has only what its parent is reported for.
  private static List<Library> together(ProcessImage process) {
    return process.libraries().isEmpty() ? List.of() : Inventory.everLoaded(process);
  }

  private static List<Row> several(Trait trait, ProcessImage process) {
    List<Row> runtimes =
        together(process).stream()
            .filter(library -> library.has(trait))
            .map(library -> new Row(library.bothNames(), library.path()))
            .toList();
    return runtimes.size() > 1 ? runtimes : List.of();
  }

  // Not by file name, which the modules of different Python packages share.
  private static List<Row> copies(ProcessImage process) {
    List<Library> libraries = together(process);
    Set<List<Library>> groups = new LinkedHashSet<>();
    groups.addAll(sharing(libraries, LibsReport::family));
    for (List<Library> sameBuild : sharing(libraries, library -> library.loaded().buildId())) {
      if (groups.stream().noneMatch(group -> group.containsAll(sameBuild))) {
        groups.add(sameBuild);
      }
    }
    return groups.stream()
        .flatMap(
            group -> {
              String soname = group.get(0).loaded().soname();
              String name = Names.unversioned(soname.isEmpty() ? group.get(0).name() : soname);
              return group.stream().map(library -> new Row(name, library.path()));
            })
        .toList();
  }

  private static String family(Library library) {
    String soname = library.loaded().soname();
    return soname.startsWith("lib") ? Names.unversioned(soname) : "";
  }

  private static List<List<Library>> sharing(
      Collection<Library> libraries, Function<Library, String> key) {
    return libraries.stream()
        .filter(library -> !key.apply(library).isEmpty())
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .filter(group -> group.size() > 1)
        .toList();
  }

  private static List<Row> profilers(ProcessImage process) {
    List<Span> calls =
        process.spans().stream().filter(span -> span.activity().isToolStart()).toList();
    List<Row> rows = new ArrayList<>();
    for (ToolEntry entry : Runtimes.toolEntries()) {
      Trait trait = entry.trait();
      Stream.concat(process.libraries().stream(), calls.stream().map(Span::subject))
          .filter(
              library ->
                  library != null
                      && (trait != null
                          ? library.has(trait)
                          : wasFirstAskedBy(entry, library, calls)))
          .distinct()
          .forEach(
              tool ->
                  rows.add(
                      new Row(tool.name(), entry.function() + ": " + answer(entry, tool, calls))));
    }
    return rows;
  }

  private static boolean wasFirstAskedBy(ToolEntry entry, Library tool, List<Span> calls) {
    return Runtimes.toolEntries().stream()
            .noneMatch(other -> other.secondCall() == entry.activity())
        && calls.stream()
            .anyMatch(call -> call.activity() == entry.activity() && tool.equals(call.subject()));
  }

  private static String answer(ToolEntry entry, Library tool, List<Span> calls) {
    List<Span> own = calls.stream().filter(call -> tool.equals(call.subject())).toList();
    List<Span> asked = own.stream().filter(call -> call.activity() == entry.activity()).toList();
    if (asked.isEmpty()) {
      return "not seen to be called";
    }
    if (asked.stream().noneMatch(call -> call.outcome().succeeded())) {
      return asked.stream().anyMatch(Span::isOpen)
          ? "called, and did not return"
          : "called, and declined";
    }
    boolean withdrew =
        own.stream()
            .anyMatch(call -> call.activity() == entry.secondCall() && call.outcome().failed());
    return withdrew ? "picked, but its initialize declined" : "picked";
  }
}
