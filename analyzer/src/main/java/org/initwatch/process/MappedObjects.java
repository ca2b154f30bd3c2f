package org.initwatch.process;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Printable;
import org.jspecify.annotations.Nullable;

/** The ELF objects in a process's memory, under the names of their files. */
public final class MappedObjects {
  private static final int COPY_LIMIT = 256 << 20;
  private static final int HEADER_BYTES = 4096;

  private final ProcessView.Contents contents;
  private final Function<Path, @Nullable ElfFile> opener;
  private final Map<Long, Optional<LoadedObject>> byStart = new HashMap<>();

  public MappedObjects(ProcessView.Contents contents, Function<Path, @Nullable ElfFile> opener) {
    this.contents = contents;
    this.opener = opener;
  }

  public @Nullable LoadedObject at(long address) {
    Mappings.Mapping first = contents.mappings().firstOfFileAt(address);
    if (first == null
        || first.isShared()
        || first.isDevice()
        || !(first.path().startsWith("/") || first.path().equals("[vdso]"))) {
      return null;
    }
    return byStart
        .computeIfAbsent(first.start(), unused -> Optional.ofNullable(load(first)))
        .orElse(null);
  }

  /** The first addresses of those that have been asked for. */
  public List<Long> seen() {
    return List.copyOf(byStart.keySet());
  }

  private @Nullable LoadedObject load(Mappings.Mapping first) {
    String path = Printable.of(first.pathWhenMapped());
    ElfFile headers = new ElfFile(contents.memory().upTo(first.start(), HEADER_BYTES), 0);
    if (!headers.isElf64()) {
      return null;
    }
    long base = first.start() - headers.firstAddress();
    for (Path candidate : contents.filesOf(first)) {
      ElfFile elf = opener.apply(candidate);
      if (elf != null && elf.segments().equals(headers.segments())) {
        return new LoadedObject(path, base, elf, candidate);
      }
    }
    return new LoadedObject(path, base, copyFromMemory(headers, base), null);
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
