package org.initwatch.probe;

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
  private final SourceLines lines = new SourceLines();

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
    Objects.requireNonNull(NativeLibraries.c()).free(readable.address());
    return text;
  }

  /** Without a name of the object's own, a debug file is asked for the one at {@code named}. */
  private Event.Symbol located(LoadedObject object, long offset, long named, String ownName) {
    // glibc's debug files and their like are slow to unpack, and never where the fault is.
    boolean asksDebugFile = !Runtimes.isSupportLibrary(object.path());
    String debugName =
        asksDebugFile && ownName.isEmpty() ? demangle(object.debug().nameAt(named)) : "";
    SourceLines.Line own =
        object.elf().hasLineTable() && !Names.isShim(object.path())
            ? lines.at(object.file(), offset)
            : SourceLines.Line.UNKNOWN;
    SourceLines.Line line =
        asksDebugFile && own.file().isEmpty() ? lines.at(object.debug().file(), offset) : own;
    return new Event.Symbol(
        object.path(),
        offset,
        ownName,
        line.file(),
        line.number(),
        new FromDebugFile(debugName, !line.equals(own)));
  }

  @Override
  public void close() {
    lines.close();
  }
}
