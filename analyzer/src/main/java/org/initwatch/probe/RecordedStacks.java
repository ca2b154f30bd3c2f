package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.binary.Processor;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.model.Callers;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Architecture;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.Unwinder;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** Unwinds the stacks that threads left in the journal, as they died or made a request. */
public final class RecordedStacks implements AutoCloseable {
  private final Function<Processor, Architecture> architectures;
  private final ElfFiles files;
  private final Symbolizer symbolizer = new Symbolizer();
  private final Map<Library, LoadedObject> objects = new HashMap<>();
  private final Map<Frame, Frame> enriched = new HashMap<>();

  public RecordedStacks(Function<Processor, Architecture> architectures, ElfFiles files) {
    this.architectures = architectures;
    this.files = files;
  }

  public List<Frame> of(ProcessImage image, Event.FatalSignal signal) {
    Map<Long, Long> words = new HashMap<>();
    for (int i = 0; i + 1 < signal.stackWords().size(); i += 2) {
      words.put(signal.stackWords().get(i), signal.stackWords().get(i + 1));
    }
    Architecture architecture = architectureOf(image);
    Recorded space = new Recorded(architecture, image::libraryAt, words);
    return space.enrich(
        new Unwinder(space).unwind(architecture.newRegisters().withAll(signal.registers())));
  }

  public List<Frame> of(ProcessImage image, Callers callers) {
    Architecture architecture = architectureOf(image);
    Recorded space =
        new Recorded(
            architecture, address -> image.libraryAt(address, callers.time()), callers.words());
    Registers start =
        architecture
            .newRegisters()
            .at(callers.stack(), callers.returnAddress())
            .withFramePointer(callers.framePointer());
    List<Frame> frames =
        new ArrayList<>(
            new Unwinder(space)
                .unwindFromCall(start).stream()
                    .dropWhile(frame -> Names.isShim(frame.module()))
                    .toList());
    LoadedObject constructed = space.objectAt(callers.constructor());
    if (constructed != null) {
      addConstructor(frames, constructed, callers.constructor());
    }
    return space.enrich(frames);
  }

  // The journal may come from another machine, and only the loader's name tells its processor.
  private Architecture architectureOf(ProcessImage image) {
    return architectures.apply(
        Arrays.stream(Processor.values())
            .filter(
                each ->
                    image.mapped().stream()
                        .anyMatch(library -> Names.fileName(library.path()).equals(each.loader())))
            .findFirst()
            .orElse(Processor.X86_64));
  }

  /** One that ends in a call has left the stack by then. */
  private static void addConstructor(List<Frame> frames, LoadedObject object, long address) {
    long offset = address - object.base();
    IntStream.range(1, frames.size() - 1)
        .filter(
            i ->
                Names.isShim(frames.get(i).module())
                    && Runtimes.isLoader(frames.get(i + 1).module()))
        .findFirst()
        .stream()
        .filter(i -> !frames.get(i - 1).module().equals(object.path()))
        .forEach(
            i ->
                frames.add(
                    i,
                    new Frame(
                        Language.NATIVE,
                        frames.get(i - 1).stack(),
                        object.path(),
                        offset,
                        offset,
                        object.nameAt(address),
                        "",
                        "",
                        0)));
  }

  @Override
  public void close() {
    symbolizer.close();
  }

  private final class Recorded implements AddressSpace {
    private final Architecture architecture;
    private final LongFunction<@Nullable Library> libraries;
    private final Map<Long, Long> words;
    private final Map<String, LoadedObject> byPath = new HashMap<>();

    Recorded(
        Architecture architecture,
        LongFunction<@Nullable Library> libraries,
        Map<Long, Long> words) {
      this.architecture = architecture;
      this.libraries = libraries;
      this.words = words;
    }

    List<Frame> enrich(List<Frame> frames) {
      return frames.stream()
          .map(
              frame ->
                  enriched
                      .computeIfAbsent(
                          frame.at(0), code -> symbolizer.enrich(code, byPath.get(code.module())))
                      .at(frame.stack()))
          .toList();
    }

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
      Library library = libraries.apply(address);
      if (library == null) {
        return null;
      }
      LoadedObject object = objects.computeIfAbsent(library, this::open);
      byPath.put(library.path(), object);
      return object;
    }

    private LoadedObject open(Library library) {
      return Objects.requireNonNullElse(
          files.of(library),
          new LoadedObject(
              library.path(),
              library.loaded().base(),
              new ElfFile(ByteBuffer.allocate(0), 0),
              null));
    }

    @Override
    public boolean isCode(long address) {
      return libraries.apply(address) != null;
    }
  }
}
