package org.initwatch.probe;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.LongStream;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.model.Names;
import org.jspecify.annotations.Nullable;

/** Finds the source line of an address with libdw. */
final class SourceLines implements AutoCloseable {
  private static final int READ_ONLY_CLOSE_ON_EXEC = 0x80000;
  private static final int DIE_BYTES = 32;
  private static final int TAG_INLINED_SUBROUTINE = 0x1d;
  private static final int AT_CALL_FILE = 0x58;
  private static final int AT_CALL_LINE = 0x59;

  private final Map<Path, DebugFile> debugFiles = new HashMap<>();

  private record DebugFile(int descriptor, long dwarf) {}

  record Line(String file, int number) {
    static final Line UNKNOWN = new Line("", 0);
  }

  /** For code that was inlined from a standard library's header, the line that called it. */
  Line at(@Nullable Path file, long address) {
    NativeLibraries.Dwarf dw = file == null ? null : NativeLibraries.dwarf();
    if (file == null || dw == null) {
      return Line.UNKNOWN;
    }
    long[] unit =
        unitOf(dw, debugFiles.computeIfAbsent(file, unused -> open(dw, file)).dwarf, address);
    long found = unit == null ? 0 : dw.dwarf_getsrc_die(unit, address);
    int[] number = new int[1];
    String source =
        found == 0 || dw.dwarf_lineno(found, number) != 0 ? null : dw.dwarf_linesrc(found, 0, 0);
    if (unit == null || source == null) {
      return Line.UNKNOWN;
    }
    Line line = new Line(source, number[0]);
    return Names.isStandardHeader(source) ? ownCaller(dw, unit, address).orElse(line) : line;
  }

  private static DebugFile open(NativeLibraries.Dwarf dw, Path file) {
    int descriptor = libc().open(file.toString(), READ_ONLY_CLOSE_ON_EXEC);
    return new DebugFile(descriptor, descriptor < 0 ? 0 : dw.dwarf_begin(descriptor, 0));
  }

  // By compilation unit, since clang writes no address index.
  private static long @Nullable [] unitOf(NativeLibraries.Dwarf dw, long dwarf, long address) {
    long[] next = new long[1];
    long[] headerSize = new long[1];
    long[] unit = new long[8];
    for (long at = 0;
        dwarf != 0 && dw.dwarf_nextcu(dwarf, at, next, headerSize, 0, 0, 0) == 0;
        at = next[0]) {
      if (dw.dwarf_offdie(dwarf, at + headerSize[0], unit) != 0
          && dw.dwarf_haspc(unit, address) == 1) {
        return unit;
      }
    }
    return null;
  }

  // The first list leaves an inlined call for its definition, and the second stays in the caller.
  private static Optional<Line> ownCaller(NativeLibraries.Dwarf dw, long[] unit, long address) {
    long[] lexical = new long[1];
    long[] nested = new long[1];
    long[] files = new long[1];
    try {
      int count =
          dw.dwarf_getsrcfiles(unit, files, 0) == 0
                  && dw.dwarf_getscopes(unit, address, lexical) > 0
              ? dw.dwarf_getscopes_die(lexical[0], nested)
              : 0;
      return LongStream.range(0, count)
          .map(index -> nested[0] + index * DIE_BYTES)
          .filter(scope -> dw.dwarf_tag(scope) == TAG_INLINED_SUBROUTINE)
          .mapToObj(
              call ->
                  new Line(
                      Objects.requireNonNullElse(
                          dw.dwarf_filesrc(files[0], number(dw, call, AT_CALL_FILE), 0, 0), ""),
                      (int) number(dw, call, AT_CALL_LINE)))
          .filter(
              line -> line.number > 0 && !line.file.isEmpty() && !Names.isStandardHeader(line.file))
          .findFirst();
    } finally {
      libc().free(lexical[0]);
      libc().free(nested[0]);
    }
  }

  /** -1 if the entry does not have it. */
  private static long number(NativeLibraries.Dwarf dw, long entry, int name) {
    long[] attribute = new long[4];
    long[] value = new long[1];
    return dw.dwarf_attr(entry, name, attribute) != 0 && dw.dwarf_formudata(attribute, value) == 0
        ? value[0]
        : -1;
  }

  private static NativeLibraries.C libc() {
    return Objects.requireNonNull(NativeLibraries.c());
  }

  @Override
  public void close() {
    for (DebugFile file : debugFiles.values()) {
      Objects.requireNonNull(NativeLibraries.dwarf()).dwarf_end(file.dwarf);
      libc().close(file.descriptor);
    }
    debugFiles.clear();
  }
}
