package org.initwatch.runtime.cpython;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A code object: a function's text, compiled. */
final class PyCode {
  private final PyObjects objects;
  private final long address;
  private final String file;
  private final String name;
  private @Nullable List<String> variables;
  private @Nullable Map<String, Long> names;

  PyCode(PyObjects objects, long address) {
    this.objects = objects;
    this.address = address;
    if (!objects.is(address, "code")) {
      throw new DamagedObjectException();
    }
    file = objects.text(field(Field.CODE_FILE));
    name = objects.text(field(Field.CODE_NAME));
  }

  long address() {
    return address;
  }

  String file() {
    return file;
  }

  String name() {
    return name;
  }

  long field(Field field) {
    return objects.word(address, field);
  }

  /** Whether the interpreter made it up, as it does to return from {@code __init__}. */
  boolean isArtificial() {
    return objects.integer(address, Field.CODE_FIRST_LINE) == 0;
  }

  int lineAt(int offset) {
    return LineTables.lineAt(
        objects.layout().minor(),
        objects.bytes(field(Field.CODE_LINES)),
        objects.integer(address, Field.CODE_FIRST_LINE),
        offset);
  }

  /** The names of a frame's slots, in order. */
  List<String> variables() {
    if (variables == null) {
      variables =
          Stream.of(Field.CODE_LOCALS, Field.CODE_CELLS, Field.CODE_FREE_CELLS)
              .filter(objects.layout()::has)
              .flatMap(field -> objects.items(field(field)).stream())
              .map(objects::text)
              .toList();
    }
    return variables;
  }

  /** The globals and attributes that it uses, with the address of each name. */
  Map<String, Long> names() {
    if (names == null) {
      Map<String, Long> found = new LinkedHashMap<>();
      objects.items(field(Field.CODE_NAMES)).forEach(each -> found.put(objects.text(each), each));
      names = found;
    }
    return names;
  }

  boolean uses(String globalOrAttribute) {
    return names().containsKey(globalOrAttribute);
  }

  /** Whether it is this function of this file of the standard library. */
  boolean is(String standardFile, String function) {
    return name.equals(function) && isIn(standardFile);
  }

  boolean isIn(String standardFile) {
    return PythonFiles.of(file).isStandard(standardFile);
  }
}
