package org.initwatch.process.core;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.initwatch.binary.ElfFile;
import org.initwatch.event.Event;
import org.initwatch.event.Trait;
import org.initwatch.model.Names;
import org.initwatch.process.Mappings;
import org.jspecify.annotations.Nullable;

/**
 * An ELF object that a core names, and the file that was found for it.
 *
 * @param first the lowest mapping of its first page
 * @param headers from the core, or else from the file
 * @param buildId the core's, or empty
 */
record CoreLibrary(
    Mappings.Mapping first,
    Match match,
    @Nullable ElfFile headers,
    String buildId,
    @Nullable Found found) {
  private static final int FIRST_PAGE = 4096;
  private static final int ELF_HEADER = 64;

  /** How a file compares with what the core has of the object, best first. */
  enum Match {
    SAME_BUILD,
    /** It has no build id, but its headers and the start of its tables are the same. */
    SAME_START,
    /** The core has nothing to compare it with. */
    UNCHECKED,
    OTHER_BUILD,
    MISSING;

    boolean isUsable() {
      return compareTo(UNCHECKED) <= 0;
    }
  }

  /** A file of this machine. */
  record Found(Path place, ElfFile elf) {}

  /** Empty for a file that holds data. */
  static Optional<CoreLibrary> of(
      Mappings.Mapping first, boolean isProgram, CoreFile core, LibrarySearch search) {
    ByteBuffer page = core.upTo(first.start(), FIRST_PAGE);
    String path = first.pathWhenMapped();
    if (page.limit() < FIRST_PAGE) {
      return onTrust(first, isProgram, search);
    }
    ElfFile headers = new ElfFile(page, 0);
    if (!headers.isElf64() || headers.segments().stream().noneMatch(ElfFile.Segment::executable)) {
      return Optional.empty();
    }
    long base = first.start() - headers.firstAddress();
    String id =
        headers.buildId(
            notes ->
                core.upTo(
                    base + notes.address(),
                    (int) Math.max(0, Math.min(FIRST_PAGE, notes.fileSize()))));
    Found other = null;
    for (Supplier<List<Path>> places : search.placesOf(path, core.path())) {
      for (Path place : places.get()) {
        ElfFile elf = search.open(place);
        // Tools that move a library rewrite its layout, and leave its build id as it was.
        if (elf != null
            && elf.segments().equals(headers.segments())
            && (id.isEmpty() ? beginsAlike(page, elf) : id.equals(elf.buildId()))) {
          Match match = id.isEmpty() ? Match.SAME_START : Match.SAME_BUILD;
          return Optional.of(new CoreLibrary(first, match, headers, id, new Found(place, elf)));
        }
        boolean isNamesake = Names.unversioned(place.toString()).equals(Names.unversioned(path));
        other = other == null && elf != null && isNamesake ? new Found(place, elf) : other;
      }
    }
    return Optional.of(
        new CoreLibrary(
            first, other == null ? Match.MISSING : Match.OTHER_BUILD, headers, id, other));
  }

  // What now has a deleted file's path is another file.
  private static Optional<CoreLibrary> onTrust(
      Mappings.Mapping first, boolean isProgram, LibrarySearch search) {
    String path = first.pathWhenMapped();
    for (Path place : first.isDeleted() ? List.<Path>of() : search.ownPlaceOf(path)) {
      ElfFile elf = search.open(place);
      if (elf != null) {
        return Optional.of(new CoreLibrary(first, Match.UNCHECKED, elf, "", new Found(place, elf)));
      }
    }
    return Optional.of(new CoreLibrary(first, Match.MISSING, null, "", null))
        .filter(unused -> isProgram || path.matches(".*\\.so(\\.\\d[^/]*)?"));
  }

  // Stripping changes the ELF header, and what follows the loaded part.
  private static boolean beginsAlike(ByteBuffer page, ElfFile elf) {
    long loaded =
        elf.segments().stream()
            .filter(segment -> segment.isLoaded() && segment.offset() == 0 && !segment.writable())
            .mapToLong(ElfFile.Segment::fileSize)
            .findFirst()
            .orElse(0);
    int length = (int) Math.max(0, Math.min(FIRST_PAGE, loaded) - ELF_HEADER);
    return page.slice(ELF_HEADER, length).equals(elf.contentAt(ELF_HEADER, length));
  }

  String path() {
    return first.pathWhenMapped();
  }

  /** Empty if its headers are lost. */
  Optional<Event.ObjectLoaded> asEvent(boolean isProgram) {
    if (headers == null) {
      return Optional.empty();
    }
    long base = first.start() - headers.firstAddress();
    long end =
        headers.segments().stream()
            .filter(ElfFile.Segment::isLoaded)
            .mapToLong(segment -> segment.address() + segment.memorySize())
            .max()
            .orElse(0);
    long traits = isProgram ? Trait.PROGRAM.bit() : 0;
    return Optional.of(
        new Event.ObjectLoaded(
            base, first.start(), base + end, traits, path(), "", buildId, List.of()));
  }

  /** Null unless it may be used. */
  @Nullable Found file() {
    return match.isUsable() ? found : null;
  }

  /** For a mapping whose permissions gdb has left out. */
  boolean hasCodeIn(long offset, long length) {
    return headers == null
        || headers.segments().stream()
            .anyMatch(
                segment ->
                    segment.isLoaded()
                        && segment.executable()
                        && offset < segment.offset() + segment.fileSize()
                        && segment.offset() < offset + length);
  }
}
