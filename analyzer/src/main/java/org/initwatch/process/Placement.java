package org.initwatch.process;

import java.util.Iterator;
import java.util.stream.Stream;
import org.initwatch.binary.ElfFile;
import org.jspecify.annotations.Nullable;

/**
 * Where an ELF object lies in memory. A mapping of its file's first page need not be its start: lld
 * and mold begin several segments in that page, and a program may map a library as data.
 *
 * @param first the mapping that it starts with
 */
record Placement(Mappings.Mapping first, ElfFile headers) {
  private static final int HEADER_BYTES = 4096;

  /** More than any linker's segments in one page. */
  private static final int CANDIDATE_LIMIT = 16;

  /** Of the object that a mapping is part of: the start from which most segments are in place. */
  static @Nullable Placement around(Mappings.Mapping mapping, ProcessView.Contents contents) {
    Mappings mappings = contents.mappings();
    Iterator<Mappings.Mapping> candidates =
        mappings.firstPagesFrom(mapping).limit(CANDIDATE_LIMIT).iterator();
    Placement best = null;
    long fewestAstray = Long.MAX_VALUE;
    while (fewestAstray > 0 && candidates.hasNext()) {
      Mappings.Mapping first = candidates.next();
      if (first.isShared()) {
        continue;
      }
      Placement placement =
          new Placement(first, new ElfFile(contents.memory().upTo(first.start(), HEADER_BYTES), 0));
      long astray = placement.segmentsAstray(mappings);
      if (astray < fewestAstray
          && placement.reaches(mapping.start())
          && placement.isPossible(mappings)) {
        best = placement;
        fewestAstray = astray;
      }
    }
    return best;
  }

  long base() {
    return first.start() - headers.firstAddress();
  }

  /** For an address that is not below its start. */
  boolean reaches(long address) {
    return loaded().anyMatch(segment -> address < startOf(segment) + segment.memorySize());
  }

  private boolean isPossible(Mappings mappings) {
    return 2 * segmentsAstray(mappings) <= fromFile().count()
        && fromFile().allMatch(segment -> couldBeIn(segment, mappings.at(startOf(segment))));
  }

  // A program may move a segment to huge pages, which have no file or a deleted one.
  private boolean couldBeIn(ElfFile.Segment segment, Mappings.@Nullable Mapping mapping) {
    return mapping != null
        && (mapping.isExecutable() || !segment.executable())
        && (mapping.path().equals(first.path())
            || !mapping.path().startsWith("/")
            || mapping.isDeleted());
  }

  private long segmentsAstray(Mappings mappings) {
    return fromFile().filter(segment -> !isInPlace(segment, mappings)).count();
  }

  private boolean isInPlace(ElfFile.Segment segment, Mappings mappings) {
    long address = startOf(segment);
    Mappings.Mapping mapping = mappings.at(address);
    return mapping != null
        && mapping.path().equals(first.path())
        && mapping.offset() + address - mapping.start() == segment.offset();
  }

  private long startOf(ElfFile.Segment segment) {
    return base() + segment.address();
  }

  private Stream<ElfFile.Segment> fromFile() {
    return loaded().filter(segment -> segment.fileSize() > 0);
  }

  private Stream<ElfFile.Segment> loaded() {
    return headers.segments().stream().filter(ElfFile.Segment::isLoaded);
  }
}
