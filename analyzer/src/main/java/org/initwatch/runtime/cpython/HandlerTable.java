package org.initwatch.runtime.cpython;

import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.initwatch.binary.ElfFile;

/**
 * The {@code signal} module's table of handlers: a flag and an object for each signal. No symbol
 * leads to it, so it is known by its shape among the interpreter's variables.
 */
final class HandlerTable {
  private static final int ENTRY_BYTES = 16;
  private static final int SIGNALS = 32;
  private static final int SIGKILL = 9;
  private static final int SIGSTOP = 19;
  private static final int DATA_LIMIT = 32 << 20;

  private HandlerTable() {}

  /** Whether the program has given Python a function to call for a signal. */
  static boolean hasFunctionFor(int signal, PythonBinary binary, PyObjects objects) {
    Stream<ByteBuffer> data =
        binary.object().elf().segments().stream()
            .filter(ElfFile.Segment::isLoaded)
            .filter(ElfFile.Segment::writable)
            .map(each -> read(objects, binary.object().base() + each.address(), each.memorySize()));
    // The program may have a copy of _PyRuntime, where the table is from 3.12 on.
    return Stream.concat(Stream.of(read(objects, binary.runtime(), binary.runtimeBytes())), data)
        .anyMatch(
            bytes ->
                IntStream.iterate(
                        0, at -> at + ENTRY_BYTES * SIGNALS <= bytes.limit(), at -> at + Long.BYTES)
                    .filter(at -> beginsAt(bytes, at, objects))
                    .mapToLong(at -> handler(bytes, at, signal))
                    .anyMatch(
                        handler ->
                            !isConstant(handler, objects) && !objects.is(handler, "NoneType")));
  }

  private static ByteBuffer read(PyObjects objects, long address, long size) {
    return objects.memory().upTo(address, (int) Math.max(0, Math.min(DATA_LIMIT, size)));
  }

  // There is no signal 0, and two signals can have nothing but SIG_DFL.
  private static boolean beginsAt(ByteBuffer bytes, int at, PyObjects objects) {
    long unset = handler(bytes, at, SIGKILL);
    return unset != 0
        && unset == handler(bytes, at, SIGSTOP)
        && IntStream.range(0, SIGNALS)
            .allMatch(
                signal ->
                    bytes.getLong(at + ENTRY_BYTES * signal) >>> 1 == 0
                        && (handler(bytes, at, signal) == 0) == (signal == 0))
        && isConstant(unset, objects);
  }

  private static long handler(ByteBuffer bytes, int table, int signal) {
    return bytes.getLong(table + ENTRY_BYTES * signal + Long.BYTES);
  }

  /** SIG_DFL or SIG_IGN. */
  private static boolean isConstant(long handler, PyObjects objects) {
    return objects.typeOf(handler).has(PyObjects.Flag.INTEGER);
  }
}
