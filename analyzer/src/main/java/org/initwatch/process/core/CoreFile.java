package org.initwatch.process.core;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.ElfFile.Segment;
import org.initwatch.event.Failure;
import org.initwatch.process.Memory;
import org.jspecify.annotations.Nullable;

/** The segments of a core, and the memory that is in them. Damage past the header costs parts. */
final class CoreFile implements Memory, Closeable {
  private static final int HEADER_BYTES = 64;
  private static final int E_TYPE = 16;
  private static final int E_PHOFF = 32;
  private static final int E_PHNUM = 56;
  private static final int ET_CORE = 4;
  private static final int PN_XNUM = 0xffff;
  private static final int SEGMENT_LIMIT = 1 << 20;
  private static final long ADDRESS_LIMIT = 1L << 57;
  private static final long LARGE_SEGMENT = 256 << 20;

  private final Path path;
  private final CoreBytes bytes;
  private final Machine machine;
  private final NavigableMap<Long, Segment> loads = new TreeMap<>();
  private final List<Segment> notes = new ArrayList<>();
  private final long length;
  private long expectedLength;

  private CoreFile(Path path, CoreBytes bytes) throws IOException {
    this.path = path;
    this.bytes = bytes;
    ByteBuffer header = at(0, HEADER_BYTES);
    machine = machineIn(header);
    readSegments(header.getLong(E_PHOFF), header.getChar(E_PHNUM));
    length = bytes.length(expectedLength);
  }

  /** Fails if the file is no core of a processor that initwatch knows. */
  static CoreFile open(Path path) throws IOException {
    Optional<Compression> compression = Compression.of(path);
    CoreBytes bytes =
        compression.isPresent()
            ? new UnpackedBytes(path, compression.get())
            : new PlainBytes(FileChannel.open(path));
    try {
      return new CoreFile(path, bytes);
    } catch (IOException | Failure e) {
      bytes.close();
      throw e;
    }
  }

  private Machine machineIn(ByteBuffer header) {
    if (header.limit() == 0 && bytes.damage().isEmpty()) {
      throw new Failure(
          path
              + " is empty. If it is a core, check ulimit -c and the free space where it was made.");
    } else if (!ElfFile.hasMagic(header)) {
      throw new Failure(
          path
              + " is neither a core file nor a folder with a log"
              + (bytes.damage().isEmpty() ? "" : ": " + bytes.damage()));
    } else if (header.limit() < HEADER_BYTES) {
      throw new Failure(path + " is truncated after " + header.limit() + " bytes");
    } else if (header.getChar(E_TYPE) != ET_CORE && header.get(E_TYPE + 1) != ET_CORE) {
      throw new Failure(
          path + " is a program or a library, and not a core file. Give only the core.");
    }
    ElfFile elf = new ElfFile(header, 0);
    return elf.processor()
        .filter(unused -> elf.isElf64())
        .map(Machine::of)
        .orElseThrow(
            () ->
                new Failure(
                    path + " is the core of a process that is not 64-bit x86-64 or aarch64"));
  }

  // A count that does not fit the header is at the file's end, which may be lost. But the table
  // also ends where the first segment begins.
  private void readSegments(long table, int count) {
    long end = table + (long) Segment.BYTES * (count == PN_XNUM ? SEGMENT_LIMIT : count);
    for (long at = table; at + Segment.BYTES <= end; at += Segment.BYTES) {
      ByteBuffer entry = at(at, Segment.BYTES);
      expectedLength = Math.max(expectedLength, Math.min(at, ADDRESS_LIMIT) + Segment.BYTES);
      if (entry.limit() < Segment.BYTES) {
        break;
      }
      Segment segment = Segment.in(entry);
      if (isPossible(segment)) {
        add(segment);
        end = count == PN_XNUM && segment.offset() > at ? Math.min(end, segment.offset()) : end;
      }
    }
  }

  private static boolean isPossible(Segment segment) {
    long all = segment.offset() | segment.fileSize() | segment.address() | segment.memorySize();
    return Long.compareUnsigned(all, ADDRESS_LIMIT) < 0
        && (segment.isNote() || (segment.isLoaded() && segment.memorySize() > 0));
  }

  private void add(Segment segment) {
    if (segment.fileSize() > 0) {
      expectedLength = Math.max(expectedLength, segment.offset() + segment.fileSize());
    }
    if (segment.isNote()) {
      notes.add(segment);
      return;
    }
    loads.put(segment.address(), segment);
    if (segment.fileSize() >= LARGE_SEGMENT) {
      bytes.expectNoReads(segment.offset(), segment.fileSize());
    }
  }

  Path path() {
    return path;
  }

  Machine machine() {
    return machine;
  }

  List<Segment> notes() {
    return notes;
  }

  Collection<Segment> loads() {
    return loads.values();
  }

  @Nullable Segment loadAt(long address) {
    Map.Entry<Long, Segment> below = loads.floorEntry(address);
    return below != null && address - below.getKey() < below.getValue().memorySize()
        ? below.getValue()
        : null;
  }

  /** Whether memory was to be in the file, even if the file ends before it. */
  boolean wasDumped(long address) {
    Segment load = loadAt(address);
    return load != null && address - load.address() < load.fileSize();
  }

  /** Reads within one segment. */
  @Override
  public int read(long address, byte[] into) {
    Segment load = loadAt(address);
    long inside = load == null ? 0 : address - load.address();
    return load == null || inside >= load.fileSize()
        ? 0
        : fill(
                load.offset() + inside,
                ByteBuffer.wrap(into, 0, (int) Math.min(into.length, load.fileSize() - inside)))
            .limit();
  }

  /** Part of the file itself; less where that ends. */
  ByteBuffer at(long offset, int count) {
    return fill(offset, ByteBuffer.allocate(count));
  }

  private ByteBuffer fill(long offset, ByteBuffer into) {
    try {
      if (Long.compareUnsigned(offset, 4 * ADDRESS_LIMIT) < 0) {
        bytes.read(offset, into);
      }
    } catch (IOException e) {
      throw new Failure("cannot read " + path, e);
    }
    return into.flip().order(ByteOrder.LITTLE_ENDIAN);
  }

  boolean isTruncated() {
    return length < expectedLength;
  }

  boolean hasNotesLast() {
    return notes.stream().anyMatch(each -> each.offset() + each.fileSize() == expectedLength)
        && !loads.isEmpty();
  }

  /** What is wrong with it, for people. */
  Optional<String> fault() {
    if (!bytes.damage().isEmpty()) {
      return Optional.of(
          "%s is damaged (%s), so what is read from it may be wrong. Copy it again."
              .formatted(path.getFileName(), bytes.damage()));
    }
    return Optional.of(
            String.format(
                Locale.ROOT,
                "%s is truncated: it has %,d of its %,d bytes. Check the copy, and ulimit -c and the free space where it was made.",
                path.getFileName(),
                length,
                expectedLength))
        .filter(unused -> isTruncated());
  }

  @Override
  public void close() throws IOException {
    bytes.close();
  }
}
