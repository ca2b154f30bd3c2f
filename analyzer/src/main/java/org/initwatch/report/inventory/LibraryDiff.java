package org.initwatch.report.inventory;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.Span;
import org.initwatch.report.inventory.Inventory.Arrival;
import org.initwatch.report.inventory.Matching.Pair;
import org.initwatch.report.inventory.Sections.Row;

/**
 * The libraries that came, went or changed. A whole environment in another place takes few rows.
 */
final class LibraryDiff {
  private static final int MANY = 5;

  private final Inventory before;
  private final Inventory after;

  /** The two folders below which a library's old and new paths are the same. */
  private record Move(String from, String to) {
    static Move of(Pair<Arrival> pair) {
      String from = folderOf(pair.before().library().path());
      String to = folderOf(pair.after().library().path());
      while (from.contains("/")
          && to.contains("/")
          && Names.fileName(from).equals(Names.fileName(to))) {
        from = folderOf(from);
        to = folderOf(to);
      }
      return new Move(from, to);
    }

    private static String folderOf(String path) {
      return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }
  }

  private LibraryDiff(Inventory before, Inventory after) {
    this.before = before;
    this.after = after;
  }

  static List<Row> of(Inventory before, Inventory after) {
    return new LibraryDiff(before, after).rows();
  }

  private List<Row> rows() {
    Matching<Arrival> matching =
        new Matching<>(before.arrivals(), after.arrivals())
            .by(each -> List.of(each.library().name(), each.library().loaded().buildId()))
            .by(each -> each.library().path())
            .by(each -> each.library().name())
            .by(each -> Names.unversioned(each.library().name()));
    List<Row> rows = new ArrayList<>();
    matching.removed().forEach(each -> rows.add(row("- ", each)));
    matching.added().forEach(each -> rows.add(row("+ ", each)));
    Map<Move, List<Pair<Arrival>>> moves =
        matching.pairs().stream()
            .filter(pair -> hasOtherPath(pair) && isOtherwiseSame(pair))
            .collect(Collectors.groupingBy(Move::of, LinkedHashMap::new, Collectors.toList()));
    moves
        .entrySet()
        .removeIf(
            move -> move.getValue().size() < MANY || move.getKey().from.equals(move.getKey().to));
    Set<Pair<Arrival>> moved =
        moves.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    for (Pair<Arrival> pair : matching.pairs()) {
      List<String> changes = moved.contains(pair) ? List.of() : changes(pair);
      if (!changes.isEmpty()) {
        rows.add(new Row("~ " + pair.after().library().name(), String.join("; ", changes)));
      }
    }
    moves.forEach((move, pairs) -> rows.add(row(move, pairs)));
    return rows;
  }

  private static Row row(String sign, Arrival arrival) {
    return new Row(sign + arrival.library().name(), arrival.how() + "; " + arrival.place());
  }

  private static Row row(Move move, List<Pair<Arrival>> pairs) {
    List<String> rebuilt =
        pairs.stream()
            .filter(LibraryDiff::isRebuilt)
            .map(pair -> pair.after().library().name())
            .toList();
    return new Row(
        "~ " + pairs.size() + " libraries",
        move.from
            + "/ -> "
            + move.to
            + "/"
            + (rebuilt.isEmpty() ? "" : "; other builds of " + String.join(", ", rebuilt)));
  }

  private List<String> changes(Pair<Arrival> pair) {
    List<String> changes = new ArrayList<>();
    if (isRebuilt(pair)) {
      changes.add("another build");
    }
    if (hasOtherPath(pair) || !hasSameRealName(pair)) {
      changes.add(pair.before().place() + " -> " + pair.after().place());
    }
    if (!hasSameRoute(pair)) {
      changes.add("now " + pair.after().how() + "; was " + pair.before().how());
    }
    return changes;
  }

  private static boolean isRebuilt(Pair<Arrival> pair) {
    return !pair.before()
        .library()
        .loaded()
        .buildId()
        .equals(pair.after().library().loaded().buildId());
  }

  // The same build in another folder is only another installation.
  private static boolean hasOtherPath(Pair<Arrival> pair) {
    Library old = pair.before().library();
    Library now = pair.after().library();
    return !old.path().equals(now.path())
        && (isRebuilt(pair) || now.loaded().buildId().isEmpty() || !old.name().equals(now.name()));
  }

  private boolean isOtherwiseSame(Pair<Arrival> pair) {
    return hasSameRoute(pair) && hasSameRealName(pair);
  }

  // A log of the first release has no links, so one build is one library by whatever names.
  private static boolean hasSameRealName(Pair<Arrival> pair) {
    return !isRebuilt(pair)
        || pair.before().library().realName().equals(pair.after().library().realName());
  }

  private boolean hasSameRoute(Pair<Arrival> pair) {
    return route(pair.before(), before.program()).equals(route(pair.after(), after.program()));
  }

  private static List<Object> route(Arrival arrival, String program) {
    Span load = arrival.way() == Inventory.Way.OPENED ? arrival.load() : null;
    return List.of(
        arrival.way(),
        arrival.by().equals(program) ? "" : Names.unversioned(arrival.by()),
        load == null ? 0 : load.flags());
  }
}
