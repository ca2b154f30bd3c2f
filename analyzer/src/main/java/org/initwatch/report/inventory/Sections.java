package org.initwatch.report.inventory;

import java.io.PrintStream;
import java.util.Collection;
import java.util.List;

/** The layout that {@code libs} and {@code diff} share: a heading over rows of two columns. */
final class Sections {
  private static final int WIDTH_LIMIT = 44;

  record Row(String name, String text) {}

  private Sections() {}

  /** Prints nothing if there is no row, and equal rows once. */
  static void print(PrintStream out, String heading, Collection<Row> rows) {
    List<Row> distinct = rows.stream().distinct().toList();
    if (distinct.isEmpty()) {
      return;
    }
    int width =
        distinct.stream()
            .mapToInt(row -> row.name().length())
            .filter(length -> length <= WIDTH_LIMIT)
            .max()
            .orElse(0);
    out.println("\n  " + heading);
    for (Row row : distinct) {
      String padding = " ".repeat(2 + Math.max(0, width - row.name().length()));
      out.println(("    " + row.name() + padding + row.text()).stripTrailing());
    }
  }
}
