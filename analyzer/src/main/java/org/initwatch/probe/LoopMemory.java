package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.TreeSet;
import java.util.zip.CRC32C;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.process.Mappings;
import org.initwatch.process.ShimState;
import org.initwatch.process.Tracer;
import org.initwatch.runtime.ProbedProcess;
import org.jspecify.annotations.Nullable;

/** A digest of the memory in which code could be keeping count. */
final class LoopMemory {
  private static final int HASHED_BYTES_LIMIT = 32 << 20;
  private static final int PAGE = 4096;
  private static final int RED_ZONE = 128;

  private final ProbedProcess process;
  private final long shimState;
  private final CRC32C hash = new CRC32C();

  /** The shim's count of yields, in the state at {@code shimState}, is left out. */
  LoopMemory(ProbedProcess process, long shimState) {
    this.process = process;
    this.shimState = shimState;
  }

  /** Adds a library's variables. */
  LoopMemory dataOf(@Nullable LoadedObject object) {
    if (object != null) {
      for (ElfFile.Segment segment : object.elf().segments()) {
        if (segment.isLoaded() && segment.writable()) {
          add(
              object.base() + segment.address(),
              (int) Math.min(Math.max(0, segment.memorySize()), HASHED_BYTES_LIMIT));
        }
      }
    }
    return this;
  }

  /** Adds the start of malloc's first arena. */
  LoopMemory heap() {
    for (Mappings.Mapping mapping : process.mappings().all()) {
      if (mapping.path().equals("[heap]")) {
        add(mapping.start(), (int) Math.min(mapping.end() - mapping.start(), HASHED_BYTES_LIMIT));
      }
    }
    return this;
  }

  /** Adds the live stack of a loop with these states, and what its registers point to. */
  LoopMemory reachedFrom(Set<Tracer.Stop> states) {
    if (states.isEmpty()) {
      return this;
    }
    long outermost = states.stream().mapToLong(Tracer.Stop::stack).max().orElseThrow();
    add(outermost, 2 * PAGE);
    // A leaf keeps its variables below the stack pointer.
    if (states.stream().allMatch(stop -> stop.stack() == outermost)) {
      add(outermost - RED_ZONE, RED_ZONE);
    }
    Set<Long> pages = new TreeSet<>();
    states.forEach(
        stop ->
            stop.registers()
                .values()
                .map(process.architecture()::withoutTag)
                .forEach(value -> pages.add(value & -PAGE)));
    for (long page : pages) {
      Mappings.Mapping mapping = process.mappings().at(page);
      if (mapping != null
          && mapping.isWritable()
          && !mapping.isShared()
          && Math.abs(page - (outermost & -PAGE)) > PAGE) {
        add(page, PAGE);
      }
    }
    return this;
  }

  long hash() {
    return hash.getValue();
  }

  private void add(long start, int length) {
    ByteBuffer bytes = process.memory().upTo(start, length);
    long count = shimState + ShimState.YIELD_COUNT_OFFSET - start;
    if (count >= 0 && count + Long.BYTES <= bytes.limit()) {
      bytes.putLong((int) count, 0);
    }
    hash.update(bytes);
  }
}
