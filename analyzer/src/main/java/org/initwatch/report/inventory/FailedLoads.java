package org.initwatch.report.inventory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.report.inventory.Sections.Row;
import org.initwatch.report.text.LoadFlags;

/** The libraries that a process asked for in vain, and whether it did without them. */
final class FailedLoads {
  record Failed(long time, String name, String text) {
    Row row() {
      return new Row(name, text);
    }
  }

  private FailedLoads() {}

  static List<Row> in(ProcessImage process) {
    return timed(process).stream().map(Failed::row).toList();
  }

  static List<Failed> timed(ProcessImage process) {
    List<Failed> rows = new ArrayList<>();
    process
        .missingLibraries()
        .forEach(
            missing ->
                rows.add(
                    new Failed(
                        process.startTime(),
                        missing.name(),
                        "required: the program could not start; linked by "
                            + Names.fileName(missing.neededBy()))));
    List<Span> failed =
        process.spans().stream()
            .filter(span -> span.activity().isLoad() || Inventory.isJavaLoad(span))
            .filter(span -> span.outcome().failed())
            .toList();
    if (failed.isEmpty()) {
      return rows;
    }
    Map<String, Library> loaded = new HashMap<>();
    Inventory.everLoaded(process)
        .forEach(library -> loaded.put(Names.unversioned(library.name()), library));
    // A Java load that got as far as dlopen is told by that call, which has the cause.
    Set<Span> toldByDlopen = new HashSet<>();
    failed.stream()
        .filter(span -> span.activity().isLoad())
        .forEach(span -> toldByDlopen.add(span.parent()));
    for (Span load : failed) {
      if (load.activity().isLoad() || !toldByDlopen.contains(load)) {
        rows.add(
            new Failed(
                load.start(),
                load.name(),
                consequence(process, load, loaded)
                    + "; "
                    + Inventory.describe(load)
                    + (load.error().isEmpty() ? "" : "; " + load.error())));
      }
    }
    return rows;
  }

  private static String consequence(ProcessImage process, Span load, Map<String, Library> loaded) {
    if (load.activity().isLoad() && LoadFlags.loadsNothing(load.flags())) {
      return "optional: only asked whether it was loaded";
    }
    Library instead = loaded.get(Names.unversioned(load.name()));
    if (instead != null) {
      return "optional: has " + instead.path() + " instead";
    }
    Integer status = process.waitStatus();
    if (status == null) {
      return "failed";
    }
    return status == 0
        ? "optional: the program succeeded without it"
        : "failed, and so did the program";
  }
}
