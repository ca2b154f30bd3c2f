package org.initwatch.probe;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import jnr.ffi.Pointer;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.model.Names;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** Demangles names and finds source lines, where libstdc++ and libdw are there to do it. */
public final class Symbolizer implements AutoCloseable {
  private static final int READ_ONLY_CLOSE_ON_EXEC = 0x80000;

  private final Map<Path, DebugFile> debugFiles = new HashMap<>();

  private record DebugFile(int descriptor, long dwarf) {}

  /** The symbol and source line of an offset in an object. */
  public Event.Symbol symbol(LoadedObject object, long offset) {
    ElfFile.Symbol symbol = object.elf().symbolAt(offset);
    return located(object, offset, symbol == null ? "" : demangle(symbol.name()));
  }

  /** The same frame with readable names and its source line. */
  public Frame enrich(Frame frame, @Nullable LoadedObject object) {
    if (object == null || !frame.isNative()) {
      return frame;
    }
    Event.Symbol line = located(object, frame.offset(), demangle(frame.function()));
    return new Frame(
        Language.NATIVE,
        frame.stack(),
        frame.module(),
        frame.offset(),
        frame.functionOffset(),
        line.name(),
        demangle(frame.callee()),
        line.file(),
        line.line());
  }

  public static String demangle(String name) {
    NativeLibraries.Demangler demangler =
        name.startsWith("_Z") ? NativeLibraries.demangler() : null;
    Pointer readable = demangler == null ? null : demangler.__cxa_demangle(name, 0, 0, 0);
    if (readable == null) {
      return name;
    }
    String text = readable.getString(0);
    Objects.requireNonNull(NativeLibraries.c()).free(readable);
    return text;
  }

  private Event.Symbol located(LoadedObject object, long offset, String name) {
    Path file = Names.isShim(object.path()) ? null : lineTableOf(object);
    NativeLibraries.Dwarf dw = file == null ? null : NativeLibraries.dwarf();
    if (file != null && dw != null) {
      long line =
          findLine(dw, debugFiles.computeIfAbsent(file, unused -> open(dw, file)).dwarf, offset);
      int[] number = new int[1];
      String source =
          line == 0 || dw.dwarf_lineno(line, number) != 0 ? null : dw.dwarf_linesrc(line, 0, 0);
      if (source != null) {
        return new Event.Symbol(object.path(), offset, name, source, number[0]);
      }
    }
    return new Event.Symbol(object.path(), offset, name, "", 0);
  }

  private static @Nullable Path lineTableOf(LoadedObject object) {
    if (object.elf().hasLineTable()) {
      return object.file();
    }
    // glibc's are left out: they are slow to unpack, and never where the fault is.
    String id = Runtimes.isSupportLibrary(object.path()) ? "" : object.elf().buildId();
    Path separate =
        id.length() < 4
            ? null
            : Path.of("/usr/lib/debug/.build-id", id.substring(0, 2), id.substring(2) + ".debug");
    return separate != null && Files.isReadable(separate) ? separate : null;
  }

  private static DebugFile open(NativeLibraries.Dwarf dw, Path file) {
    int descriptor =
        Objects.requireNonNull(NativeLibraries.c()).open(file.toString(), READ_ONLY_CLOSE_ON_EXEC);
    return new DebugFile(descriptor, descriptor < 0 ? 0 : dw.dwarf_begin(descriptor, 0));
  }

  // By compilation unit, since clang writes no address index.
  private static long findLine(NativeLibraries.Dwarf dw, long dwarf, long address) {
    long[] next = new long[1];
    long[] headerSize = new long[1];
    long[] unit = new long[8];
    for (long at = 0;
        dwarf != 0 && dw.dwarf_nextcu(dwarf, at, next, headerSize, 0, 0, 0) == 0;
        at = next[0]) {
      if (dw.dwarf_offdie(dwarf, at + headerSize[0], unit) != 0
          && dw.dwarf_haspc(unit, address) == 1) {
        return dw.dwarf_getsrc_die(unit, address);
      }
    }
    return 0;
  }

  @Override
  public void close() {
    for (DebugFile file : debugFiles.values()) {
      Objects.requireNonNull(NativeLibraries.dwarf()).dwarf_end(file.dwarf);
      Objects.requireNonNull(NativeLibraries.c()).close(file.descriptor);
    }
    debugFiles.clear();
  }
}
