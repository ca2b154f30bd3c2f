package org.initwatch.probe;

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
import org.initwatch.event.FromDebugFile;
import org.initwatch.event.Language;
import org.initwatch.model.Names;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** Demangles names and finds source lines, where libstdc++ and libdw are there to do it. */
public final class Symbolizer implements AutoCloseable {
  private static final int READ_ONLY_CLOSE_ON_EXEC = 0x80000;

  private final Map<Path, DebugFile> debugFiles = new HashMap<>();

  private record DebugFile(int descriptor, long dwarf) {}

  private record SourceLine(String file, int number) {
    static final SourceLine UNKNOWN = new SourceLine("", 0);
  }

  /** The symbol and source line of an offset in an object. */
  public Event.Symbol symbol(LoadedObject object, long offset) {
    ElfFile.Symbol symbol = object.elf().symbolAt(offset);
    return located(object, offset, offset, symbol == null ? "" : demangle(symbol.name()));
  }

  /** The same frame with readable names and its source line. */
  public Frame enrich(Frame frame, @Nullable LoadedObject object) {
    if (object == null || !frame.isNative()) {
      return frame;
    }
    long start = frame.functionOffset() == 0 ? frame.offset() : frame.functionOffset();
    Event.Symbol line = located(object, frame.offset(), start, demangle(frame.function()));
    return new Frame(
        Language.NATIVE,
        frame.stack(),
        frame.module(),
        frame.offset(),
        frame.functionOffset(),
        line.name(),
        demangle(frame.callee()),
        line.file(),
        line.line(),
        line.debug());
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

  /** Without a name of the object's own, a debug file is asked for the one at {@code named}. */
  private Event.Symbol located(LoadedObject object, long offset, long named, String ownName) {
    // glibc's debug files and their like are slow to unpack, and never where the fault is.
    boolean asksDebugFile = !Runtimes.isSupportLibrary(object.path());
    String debugName =
        asksDebugFile && ownName.isEmpty() ? demangle(object.debug().nameAt(named)) : "";
    SourceLine own =
        object.elf().hasLineTable() && !Names.isShim(object.path())
            ? lineAt(object.file(), offset)
            : SourceLine.UNKNOWN;
    SourceLine line =
        asksDebugFile && own.file.isEmpty() ? lineAt(object.debug().file(), offset) : own;
    return new Event.Symbol(
        object.path(),
        offset,
        ownName,
        line.file,
        line.number,
        new FromDebugFile(debugName, !line.equals(own)));
  }

  private SourceLine lineAt(@Nullable Path file, long offset) {
    NativeLibraries.Dwarf dw = file == null ? null : NativeLibraries.dwarf();
    if (file == null || dw == null) {
      return SourceLine.UNKNOWN;
    }
    long line =
        findLine(dw, debugFiles.computeIfAbsent(file, unused -> open(dw, file)).dwarf, offset);
    int[] number = new int[1];
    String source =
        line == 0 || dw.dwarf_lineno(line, number) != 0 ? null : dw.dwarf_linesrc(line, 0, 0);
    return source == null ? SourceLine.UNKNOWN : new SourceLine(source, number[0]);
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
