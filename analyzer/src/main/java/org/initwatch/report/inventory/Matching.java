package org.initwatch.report.inventory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Function;

/** Pairs the items of an old and a new run, by one key after another. */
final class Matching<T> {
  private final Set<T> removed;
  private final Set<T> added;
  private final List<Pair<T>> pairs = new ArrayList<>();

  record Pair<T>(T before, T after) {}

  Matching(Collection<T> before, Collection<T> after) {
    removed = new LinkedHashSet<>(before);
    added = new LinkedHashSet<>(after);
  }

  /** Pairs those still single whose keys are equal, in the order of the new run. */
  Matching<T> by(Function<T, Object> key) {
    Map<Object, Queue<T>> waiting = new HashMap<>();
    removed.forEach(
        item -> waiting.computeIfAbsent(key.apply(item), unused -> new ArrayDeque<>()).add(item));
    for (T after : List.copyOf(added)) {
      Queue<T> candidates = waiting.get(key.apply(after));
      T before = candidates == null ? null : candidates.poll();
      if (before != null) {
        pairs.add(new Pair<>(before, after));
        removed.remove(before);
        added.remove(after);
      }
    }
    return this;
  }

  List<Pair<T>> pairs() {
    return pairs;
  }

  Set<T> removed() {
    return removed;
  }

  Set<T> added() {
    return added;
  }
}
