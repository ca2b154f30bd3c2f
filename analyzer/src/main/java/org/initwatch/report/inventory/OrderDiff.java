package org.initwatch.report.inventory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.initwatch.event.Activity;
import org.initwatch.explain.Titles;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.report.inventory.Matching.Pair;
import org.initwatch.report.inventory.Sections.Row;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** What changed in the constructors, class initialisers and tool start-ups of one program. */
final class OrderDiff {
  private record Initialiser(Span span, int position, int pid) {
    List<Integer> thread() {
      return List.of(pid, span.tid());
    }
  }

  private OrderDiff() {}

  static List<Row> of(Inventory before, Inventory after) {
    Matching<Initialiser> matching =
        new Matching<>(initialisers(before), initialisers(after)).by(each -> key(each.span()));
    List<Row> rows = new ArrayList<>();
    matching.removed().forEach(each -> rows.add(new Row("- " + Titles.of(each.span()), "")));
    for (Initialiser each : matching.added()) {
      rows.add(
          new Row(
              "+ " + Titles.of(each.span()),
              enclosing(each.span()) == null ? "" : context(each.span())));
    }
    // The order between two threads is the scheduler's, and changes from run to run.
    Map<Object, List<Pair<Initialiser>>> byThread = new LinkedHashMap<>();
    for (Pair<Initialiser> pair : matching.pairs()) {
      Span old = pair.before().span();
      Span now = pair.after().span();
      if (key(enclosing(old)).equals(key(enclosing(now)))) {
        byThread
            .computeIfAbsent(
                List.of(pair.before().thread(), pair.after().thread()), unused -> new ArrayList<>())
            .add(pair);
      } else {
        rows.add(new Row("~ " + Titles.of(now), "now " + context(now) + "; was " + context(old)));
      }
    }
    byThread.values().forEach(pairs -> rows.addAll(moves(pairs)));
    return rows;
  }

  // Each as it first ran.
  private static List<Initialiser> initialisers(Inventory program) {
    List<Initialiser> all = new ArrayList<>();
    Set<Object> seen = new HashSet<>();
    for (ProcessImage process : program.processes()) {
      for (Span span : process.spans()) {
        Library subject = span.subject();
        if (isInitialiser(span)
            && seen.add(List.of(key(span), subject == null ? "" : subject.name()))) {
          all.add(new Initialiser(span, all.size(), process.pid()));
        }
      }
    }
    return all;
  }

  private static boolean isInitialiser(Span span) {
    Library subject = span.subject();
    // A runtime's own entry point only searches for a tool's.
    return (span.activity().isToolStart()
            && (subject == null
                || Runtimes.singletons().stream()
                    .noneMatch(runtime -> subject.has(runtime.trait()))))
        || span.activity() == Activity.CLASS_INIT
        || span.activity() == Activity.JNI_ONLOAD
        || (span.activity() == Activity.CONSTRUCTOR
            && subject != null
            && Inventory.isListed(subject));
  }

  private static String key(@Nullable Span span) {
    if (span == null) {
      return "";
    }
    Library subject = span.subject();
    return span.activity()
        + " "
        + (span.activity() == Activity.CLASS_INIT
            ? span.name()
            : Names.unversioned(subject == null ? span.name() : subject.name()));
  }

  private static @Nullable Span enclosing(Span span) {
    Span outer = span.parent();
    while (outer != null && !isInitialiser(outer)) {
      outer = outer.parent();
    }
    return outer;
  }

  private static String context(Span span) {
    Span outer = enclosing(span);
    return outer == null ? "outside any other" : "inside " + Titles.of(outer);
  }

  // The fewest that moved: those outside a longest run that kept its order.
  private static List<Row> moves(List<Pair<Initialiser>> inNewOrder) {
    TreeSet<Integer> ends = new TreeSet<>();
    Map<Integer, Integer> previous = new HashMap<>();
    for (Pair<Initialiser> pair : inNewOrder) {
      int position = pair.before().position();
      previous.put(position, ends.lower(position));
      Integer replaced = ends.higher(position);
      if (replaced != null) {
        ends.remove(replaced);
      }
      ends.add(position);
    }
    Set<Integer> stayed = new HashSet<>();
    for (Integer at = ends.last(); at != null; at = previous.get(at)) {
      stayed.add(at);
    }
    return describe(inNewOrder, stayed);
  }

  // Each that moved has passed the one that stayed just before it, or the one just after it.
  private static List<Row> describe(List<Pair<Initialiser>> inNewOrder, Set<Integer> stayed) {
    TreeMap<Integer, Pair<Initialiser>> anchors = new TreeMap<>();
    for (Pair<Initialiser> pair : inNewOrder) {
      if (stayed.contains(pair.before().position())) {
        anchors.put(pair.after().position(), pair);
      }
    }
    List<Row> rows = new ArrayList<>();
    for (Pair<Initialiser> pair : inNewOrder) {
      if (!stayed.contains(pair.before().position())) {
        var next = anchors.higherEntry(pair.after().position());
        boolean earlier =
            next != null && next.getValue().before().position() < pair.before().position();
        var passed = earlier ? next : anchors.lowerEntry(pair.after().position());
        String other = Titles.of(Objects.requireNonNull(passed).getValue().after().span());
        rows.add(
            new Row(
                "~ " + Titles.of(pair.after().span()),
                (earlier ? "now before " : "now after ") + other));
      }
    }
    return rows;
  }
}
