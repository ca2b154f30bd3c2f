package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The objects that a piece of code can reach by name, and those names. */
final class Variables {
  private static final int ITEMS_SHOWN = 16;
  private static final int ATTRIBUTE_LIMIT = 256;
  private static final int OBJECT_LIMIT = 20_000;
  private static final int RELEASE_DEPTH = 4;

  private final Interpreters python;
  private final PyObjects objects;
  private final Map<Long, Map<Long, String>> byFrame = new HashMap<>();

  Variables(Interpreters python) {
    this.python = python;
    this.objects = python.objects();
  }

  /** Such as {@code cache} or {@code self._lock}; empty if the frame cannot reach it. */
  String nameOf(long object, PyFrame frame) {
    return of(frame).getOrDefault(object, "");
  }

  /** As the innermost frame outside the standard library calls it, or else any frame. */
  String nameOf(long object, PyThread thread) {
    Set<PyCode> seen = new HashSet<>();
    return thread.knownFrames().stream()
        .filter(frame -> seen.add(frame.code()) && !PythonFiles.of(frame.code().file()).isSupport())
        .map(frame -> nameOf(object, frame))
        .filter(name -> !name.isEmpty())
        .findFirst()
        .orElse("");
  }

  Map<Long, String> of(PyFrame frame) {
    return byFrame.computeIfAbsent(
        frame.address(),
        unused ->
            unlessDamaged(
                    () -> {
                      Map<Long, String> found = new LinkedHashMap<>();
                      List<String> names = frame.code().variables();
                      for (int i = 0; i < names.size(); i++) {
                        found.putIfAbsent(frame.variable(i), names.get(i));
                      }
                      return withParts(found, frame.code(), frame.globals());
                    })
                .orElse(Map.of()));
  }

  /** What a function would reach if it were called, apart from its arguments. */
  Set<Long> ofFunction(long function, PyCode code, long self) {
    Map<Long, String> found = new LinkedHashMap<>(Map.of(self, "self"));
    objects
        .items(objects.word(function, Field.FUNCTION_CLOSURE))
        .forEach(cell -> found.put(objects.outOfCell(cell), ""));
    return withParts(found, code, objects.word(function, Field.FUNCTION_GLOBALS)).keySet();
  }

  private Map<Long, String> withParts(Map<Long, String> found, PyCode code, long globals) {
    addUsed(found, code, globals, "");
    found.remove(0L);
    // Only code that releases something need be searched to the end of self.state.locks[key].
    int depth = code.uses("release") ? RELEASE_DEPTH : 1;
    Set<Long> searched = new HashSet<>();
    for (int level = 0; level < depth; level++) {
      boolean isFirst = level == 0;
      new LinkedHashMap<>(found)
          .forEach(
              (object, name) -> {
                if (searched.add(object) && found.size() < OBJECT_LIMIT) {
                  addParts(found, code, object, name, isFirst);
                }
              });
    }
    return found;
  }

  // Names are interned, so the address of one finds it with no text read.
  private void addUsed(Map<Long, String> found, PyCode code, long dict, String prefix) {
    Map<Long, Long> entries = python.dicts().entries(dict);
    code.names()
        .forEach((name, key) -> found.putIfAbsent(entries.getOrDefault(key, 0L), prefix + name));
  }

  private void addParts(
      Map<Long, String> found, PyCode code, long object, String name, boolean isFirst) {
    PyObjects.PyType type = objects.typeOf(object);
    if (type.name().equals("module")) {
      addUsed(found, code, objects.bodyWord(object, 0), name + ".");
      return;
    }
    if (code.uses("release")) {
      python.dicts().entries(object).values().stream()
          .limit(ATTRIBUTE_LIMIT)
          .forEach(value -> found.putIfAbsent(value, name + "[...]"));
    }
    List<Long> items = objects.items(object, code.uses("release") ? ATTRIBUTE_LIMIT : ITEMS_SHOWN);
    for (int i = 0; i < items.size(); i++) {
      found.putIfAbsent(items.get(i), name + "[" + i + "]");
    }
    python.dicts().attributes(object).entrySet().stream()
        .limit(ATTRIBUTE_LIMIT)
        .filter(each -> (isFirst && !type.has(PyObjects.Flag.TYPE)) || code.uses(each.getKey()))
        .forEach(each -> found.putIfAbsent(each.getValue(), name + "." + each.getKey()));
  }
}
