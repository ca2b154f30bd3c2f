package org.initwatch.process;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.initwatch.binary.DebugSearch;
import org.initwatch.binary.DebugSymbols;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Printable;
import org.jspecify.annotations.Nullable;

/** The ELF objects in a process's memory, under the names of their files. */
public final class MappedObjects {
  private static final int COPY_LIMIT = 256 << 20;

  /** How many mappings without a file an object's zeroed data may be split into. */
  private static final int BSS_MAPPING_LIMIT = 16;

  private final ProcessView.Contents contents;
  private final Function<Path, @Nullable ElfFile> opener;
  private final Map<Long, Optional<Placement>> placements = new HashMap<>();
  private final Map<Long, LoadedObject> byStart = new HashMap<>();

  public MappedObjects(ProcessView.Contents contents, Function<Path, @Nullable ElfFile> opener) {
    this.contents = contents;
    this.opener = opener;
  }

  /** The object whose file is mapped at an address. */
  public @Nullable LoadedObject at(long address) {
    Mappings.Mapping mapping = contents.mappings().at(address);
    Placement placement = mapping == null ? null : placementOf(mapping);
    return placement == null ? null : objectOf(placement);
  }

  /** The same, or the object whose zeroed data lies there, which has no file. */
  public @Nullable LoadedObject owning(long address) {
    return contents
        .mappings()
        .downFrom(address)
        .limit(BSS_MAPPING_LIMIT + 1)
        .filter(mapping -> mapping.path().startsWith("/"))
        .findFirst()
        .map(this::placementOf)
        .filter(placement -> placement.reaches(address))
        .map(this::objectOf)
        .orElse(null);
  }

  /** The first addresses of those that have been asked for. */
  public List<Long> seen() {
    return List.copyOf(byStart.keySet());
  }

  private @Nullable Placement placementOf(Mappings.Mapping mapping) {
    if (mapping.isShared()
        || mapping.isDevice()
        || !(mapping.path().startsWith("/") || mapping.path().equals("[vdso]"))) {
      return null;
    }
    return placements
        .computeIfAbsent(
            mapping.start(), unused -> Optional.ofNullable(Placement.around(mapping, contents)))
        .orElse(null);
  }

  private LoadedObject objectOf(Placement placement) {
    return byStart.computeIfAbsent(placement.first().start(), unused -> load(placement));
  }

  private LoadedObject load(Placement placement) {
    Mappings.Mapping first = placement.first();
    ElfFile headers = placement.headers();
    long base = placement.base();
    String path = Printable.of(first.pathWhenMapped());
    List<Path> candidates = contents.filesOf(first);
    DebugSearch search =
        new DebugSearch(first.pathWhenMapped(), rootsOf(first, candidates), opener);
    for (Path candidate : candidates) {
      ElfFile elf = opener.apply(candidate);
      if (elf != null && elf.segments().equals(headers.segments())) {
        return new LoadedObject(path, base, elf, candidate, new DebugSymbols(elf, search));
      }
    }
    ElfFile copy = copyFromMemory(headers, base);
    return new LoadedObject(path, base, copy, null, new DebugSymbols(copy, search));
  }

  // What stands before the file's own path leads into the process's mount namespace.
  private static List<String> rootsOf(Mappings.Mapping mapping, List<Path> places) {
    return Stream.concat(
            Stream.of(DebugSearch.OWN_ROOT),
            places.stream()
                .map(Path::toString)
                .filter(place -> place.endsWith(mapping.path()))
                .map(place -> place.substring(0, place.length() - mapping.path().length())))
        .distinct()
        .toList();
  }

  // Frame rules and exported symbols are loaded with the code, so they outlive a deleted file. A
  // part that cannot be read is left as damage in the copy, which then answers with less.
  private ElfFile copyFromMemory(ElfFile headers, long base) {
    List<ElfFile.Segment> loaded =
        headers.segments().stream()
            .filter(
                segment ->
                    segment.isLoaded()
                        && segment.offset() >= 0
                        && segment.fileSize() >= 0
                        && segment.offset() <= COPY_LIMIT - segment.fileSize())
            .toList();
    long size =
        loaded.stream().mapToLong(segment -> segment.offset() + segment.fileSize()).max().orElse(0);
    ByteBuffer copy = ByteBuffer.allocate((int) size);
    for (ElfFile.Segment segment : loaded) {
      copy.position((int) segment.offset())
          .put(contents.memory().upTo(base + segment.address(), (int) segment.fileSize()));
    }
    return new ElfFile(copy.clear(), base);
  }
}
