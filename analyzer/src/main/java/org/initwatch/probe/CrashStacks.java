package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.model.Library;
import org.initwatch.model.ProcessImage;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Architecture;
import org.initwatch.process.Memory;
import org.initwatch.process.Unwinder;
import org.initwatch.runtime.ElfFiles;
import org.jspecify.annotations.Nullable;

/** Unwinds the stack that a dying thread left in the journal. */
public final class CrashStacks {
  private CrashStacks() {}

  public static List<Frame> of(
      Architecture architecture, ProcessImage image, Event.FatalSignal signal, ElfFiles files) {
    Map<Long, Long> words = new HashMap<>();
    for (int i = 0; i + 1 < signal.stackWords().size(); i += 2) {
      words.put(signal.stackWords().get(i), signal.stackWords().get(i + 1));
    }
    Map<String, LoadedObject> objects = new HashMap<>();
    AddressSpace recorded =
        new AddressSpace() {
          @Override
          public Architecture architecture() {
            return architecture;
          }

          // The shim left out each word of the stack that is no pointer, so zero stands for those.
          @Override
          public Memory memory() {
            return (address, into) -> {
              LoadedObject object = objectAt(address);
              for (int i = 0; i < into.length; i++) {
                long at = address + i;
                into[i] =
                    (byte)
                        (object != null
                            ? object.elf().byteAt(at - object.base())
                            : words.getOrDefault(at & ~7L, 0L) >> (8 * (at & 7)));
              }
              return into.length;
            };
          }

          @Override
          public @Nullable LoadedObject objectAt(long address) {
            Library library = image.libraryAt(address);
            return library == null
                ? null
                : objects.computeIfAbsent(
                    library.path(),
                    path ->
                        Objects.requireNonNullElse(
                            files.of(library),
                            new LoadedObject(
                                path,
                                library.loaded().base(),
                                new ElfFile(ByteBuffer.allocate(0), 0),
                                null)));
          }

          @Override
          public boolean isCode(long address) {
            return image.libraryAt(address) != null;
          }
        };
    try (Symbolizer symbolizer = new Symbolizer()) {
      return new Unwinder(recorded)
          .unwind(architecture.newRegisters().withAll(signal.registers())).stream()
              .map(frame -> symbolizer.enrich(frame, objects.get(frame.module())))
              .toList();
    }
  }
}
