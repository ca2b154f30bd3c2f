package org.initwatch.report.inventory;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.Runtimes;

/** Whose OpenMP runtime, BLAS and the like a program uses, whatever their files are called. */
final class Services {
  private static final String NONE = "none loaded as a library";

  private Services() {}

  static List<Sections.Row> inUse(Inventory program) {
    return Runtimes.services().stream()
        .map(service -> new Sections.Row(service.name(), describe(service, program)))
        .toList();
  }

  /** The services that changed makers, and the other names that now stand for another library. */
  static List<Sections.Row> swapped(Inventory before, Inventory after) {
    List<Sections.Row> rows = new ArrayList<>();
    Set<Library> told = new HashSet<>();
    for (KnownRuntime.Service service : Runtimes.services()) {
      if (!byMaker(service, before).keySet().equals(byMaker(service, after).keySet())) {
        rows.add(new Sections.Row(service.name(), "was " + describe(service, before)));
        rows.add(new Sections.Row(service.name(), "now " + describe(service, after)));
        byMaker(service, after).values().forEach(told::addAll);
      }
    }
    for (Matching.Pair<Library> pair :
        new Matching<>(libraries(before), libraries(after)).by(Library::name).pairs()) {
      String was = identity(pair.before());
      String now = identity(pair.after());
      if (!told.contains(pair.after()) && !Names.otherName(was, now).isEmpty()) {
        rows.add(new Sections.Row(pair.after().name(), "was " + was + ", now " + now));
      }
    }
    return rows;
  }

  private static String identity(Library library) {
    return library.realName().isEmpty() ? library.name() : library.realName();
  }

  private static List<Library> libraries(Inventory program) {
    return program.arrivals().stream().map(Inventory.Arrival::library).toList();
  }

  private static Map<String, List<Library>> byMaker(
      KnownRuntime.Service service, Inventory program) {
    Map<String, List<Library>> found =
        libraries(program).stream()
            .collect(Collectors.groupingBy(service.makerOf(), TreeMap::new, Collectors.toList()));
    found.remove("");
    return found;
  }

  private static String describe(KnownRuntime.Service service, Inventory program) {
    List<String> makers = new ArrayList<>();
    byMaker(service, program)
        .forEach(
            (maker, libraries) ->
                makers.add(
                    libraries.stream()
                        .map(Library::bothNames)
                        .collect(Collectors.joining(", ", maker + ": ", ""))));
    return makers.isEmpty() ? NONE : String.join("; ", makers);
  }
}
