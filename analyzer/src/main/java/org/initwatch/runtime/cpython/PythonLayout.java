package org.initwatch.runtime.cpython;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntToLongFunction;
import java.util.regex.Pattern;
import org.initwatch.event.Failure;

/** Where one build of Python keeps things. */
final class PythonLayout {
  static final int OLDEST = 9;
  static final int NEWEST = 14;
  private static final int FIRST_FREE_THREADED = 13;
  private static final int ABSENT = -1;
  private static final int OFFSET_LIMIT = 1 << 20;
  private static final Map<Field, List<String>> TABLE = readTable();

  private final int minor;
  private final boolean isFreeThreaded;
  private final Map<Field, Integer> offsets = new EnumMap<>(Field.class);

  /** {@code described} reads a word of {@code _PyRuntime}, where Python describes itself. */
  PythonLayout(int minor, boolean isFreeThreaded, IntToLongFunction described) {
    this.minor = minor;
    this.isFreeThreaded = isFreeThreaded;
    int column =
        minor - OLDEST + Math.max(0, minor - FIRST_FREE_THREADED) + (isFreeThreaded ? 1 : 0);
    TABLE.forEach((field, cells) -> offsets.put(field, parse(cells.get(column), described)));
  }

  private static int parse(String cell, IntToLongFunction described) {
    if (!cell.startsWith("AT(")) {
      return cell.equals("NO") ? ABSENT : Integer.parseInt(cell);
    }
    long offset = described.applyAsLong(Integer.parseInt(cell.substring(3, cell.length() - 1)));
    if (offset < 0 || offset > OFFSET_LIMIT) {
      throw new DamagedObjectException();
    }
    return (int) offset;
  }

  private static Map<Field, List<String>> readTable() {
    try (InputStream in = PythonLayout.class.getResourceAsStream("python_layouts.def")) {
      Map<Field, List<String>> table = new EnumMap<>(Field.class);
      Pattern.compile("^FIELD\\((\\w+),(.*)\\)$", Pattern.MULTILINE)
          .matcher(new String(Objects.requireNonNull(in).readAllBytes(), UTF_8))
          .results()
          .forEach(
              row ->
                  table.put(
                      Field.valueOf(row.group(1)),
                      List.of(row.group(2).replace(" ", "").split(",", -1))));
      return table;
    } catch (IOException e) {
      throw new Failure("cannot read the table of Python's layouts", e);
    }
  }

  /** The 12 of 3.12. */
  int minor() {
    return minor;
  }

  boolean isFreeThreaded() {
    return isFreeThreaded;
  }

  boolean has(Field field) {
    return of(field) != ABSENT;
  }

  int of(Field field) {
    return offsets.getOrDefault(field, ABSENT);
  }
}
