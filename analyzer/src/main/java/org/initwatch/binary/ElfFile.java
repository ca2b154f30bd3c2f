package org.initwatch.binary;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The symbols and tables of a 64-bit ELF object. Addresses are the file's own, before loading. A
 * damaged file answers with less, and never throws.
 */
public final class ElfFile {
  private static final int PT_LOAD = 1;
  private static final int PT_DYNAMIC = 2;
  private static final int PT_NOTE = 4;
  private static final int PT_GNU_EH_FRAME = 0x6474e550;
  private static final long DT_GNU_HASH = 0x6ffffef5L;
  private static final long DT_RELACOUNT = 0x6ffffff9L;
  private static final int DT_NEEDED = 1;
  private static final int DT_PLTRELSZ = 2;
  private static final int DT_HASH = 4;
  private static final int DT_STRTAB = 5;
  private static final int DT_SYMTAB = 6;
  private static final int DT_RELA = 7;
  private static final int DT_RELASZ = 8;
  private static final int DT_RPATH = 15;
  private static final int DT_JMPREL = 23;
  private static final int DT_RUNPATH = 29;

  private final ElfBytes bytes;
  private final Sections sections;
  private final MiniDebugInfo miniDebugInfo;
  private final long appliedBase;
  private final List<Segment> segments = new ArrayList<>();
  private final List<long[]> dynamic = new ArrayList<>();
  private final Map<Long, Optional<Symbol>> symbolCache = new HashMap<>();
  private final Map<Long, String> importCache = new HashMap<>();
  private final Map<String, Long> sectionCache = new HashMap<>();
  private final Map<String, Optional<Symbol>> definedCache = new HashMap<>();
  private @Nullable SymbolTable dynamicSymbols;

  /** A program header. */
  public record Segment(
      int type,
      long offset,
      long address,
      long fileSize,
      long memorySize,
      boolean writable,
      boolean executable) {
    public static final int BYTES = Elf.PHDR_BYTES;

    /** The one that a buffer begins with. */
    public static Segment in(ByteBuffer header) {
      return at(new ElfBytes(header), 0);
    }

    private static Segment at(ElfBytes bytes, long at) {
      return new Segment(
          (int) bytes.u32(at),
          bytes.u64(at + Elf.P_OFFSET),
          bytes.u64(at + Elf.P_VADDR),
          bytes.u64(at + Elf.P_FILESZ),
          bytes.u64(at + Elf.P_MEMSZ),
          (bytes.u32(at + Elf.P_FLAGS) & Elf.PF_W) != 0,
          (bytes.u32(at + Elf.P_FLAGS) & Elf.PF_X) != 0);
    }

    public boolean isLoaded() {
      return type == PT_LOAD;
    }

    public boolean isNote() {
      return type == PT_NOTE;
    }
  }

  /** A defined function or variable. */
  public record Symbol(String name, long address, long size) {}

  /** {@code appliedBase} is what the loader added to the dynamic section, for a copy of memory. */
  public ElfFile(ByteBuffer content, long appliedBase) {
    this.bytes = new ElfBytes(content);
    this.sections = new Sections(bytes);
    this.miniDebugInfo = new MiniDebugInfo(sections);
    this.appliedBase = appliedBase;
    for (int i = 0; isElf64() && i < Math.min(bytes.u16(Elf.E_PHNUM), 256); i++) {
      segments.add(Segment.at(bytes, bytes.u64(Elf.E_PHOFF) + (long) Elf.PHDR_BYTES * i));
    }
    for (Segment segment : segments) {
      for (long at = 0;
          segment.type == PT_DYNAMIC
              && at < segment.fileSize
              && bytes.u64(segment.offset + at) != 0
              && dynamic.size() < 4096;
          at += Elf.DYN_BYTES) {
        dynamic.add(
            new long[] {
              bytes.u64(segment.offset + at), bytes.u64(segment.offset + at + Elf.D_VAL)
            });
      }
    }
  }

  /** Null if it cannot be read, or is not 64-bit ELF. */
  public static @Nullable ElfFile open(Path path) {
    if (!Files.isRegularFile(path)) {
      return null;
    }
    try (FileChannel file = FileChannel.open(path)) {
      ElfFile elf =
          new ElfFile(
              file.map(FileChannel.MapMode.READ_ONLY, 0, Math.min(file.size(), Integer.MAX_VALUE)),
              0);
      return elf.isElf64() ? elf : null;
    } catch (IOException e) {
      return null;
    }
  }

  ElfBytes bytes() {
    return bytes;
  }

  Sections sections() {
    return sections;
  }

  MiniDebugInfo miniDebugInfo() {
    return miniDebugInfo;
  }

  /** Whether content begins as any ELF file does. */
  public static boolean hasMagic(ByteBuffer content) {
    return new ElfBytes(content).u32(0) == Elf.MAGIC;
  }

  public boolean isElf64() {
    return bytes.u32(0) == Elf.MAGIC && bytes.u8(Elf.EI_CLASS) == Elf.ELFCLASS64;
  }

  /** Empty for a processor that initwatch does not know. */
  public Optional<Processor> processor() {
    return Processor.ofElfMachine(bytes.u16(Elf.E_MACHINE));
  }

  public List<Segment> segments() {
    return Collections.unmodifiableList(segments);
  }

  /** The address that the file's first byte has. */
  public long firstAddress() {
    return segments.stream()
        .filter(Segment::isLoaded)
        .mapToLong(segment -> segment.address - segment.offset)
        .findFirst()
        .orElse(0);
  }

  /** The address of {@code .eh_frame_hdr}, or 0. */
  long frameIndex() {
    return segments.stream()
        .filter(segment -> segment.type == PT_GNU_EH_FRAME)
        .mapToLong(Segment::address)
        .findFirst()
        .orElse(0);
  }

  /** In hexadecimal, or empty. */
  public String buildId() {
    return buildId(notes -> bytes.slice(notes.offset, notes.fileSize));
  }

  /** The same for an object of which this has only the headers. */
  public String buildId(Function<Segment, ByteBuffer> contentOf) {
    return segments.stream()
        .filter(Segment::isNote)
        .map(contentOf.andThen(ElfBytes::new))
        .map(notes -> notes.buildIdIn(0, notes.size()))
        .filter(id -> !id.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** Part of the file itself; less where that ends. */
  public ByteBuffer contentAt(long offset, int length) {
    return bytes.slice(offset, Math.min(length, bytes.size() - offset));
  }

  public List<String> needed() {
    return dynamicTexts(DT_NEEDED);
  }

  public List<String> runPath() {
    return dynamicTexts(DT_RUNPATH);
  }

  public List<String> rpath() {
    return dynamicTexts(DT_RPATH);
  }

  public boolean hasLineTable() {
    return sections.hasLineTable();
  }

  /** Zero if there is none of that name. */
  public long addressOfSection(String name) {
    return sectionCache.computeIfAbsent(name, sections::addressOf);
  }

  /** Empty if there is none of that name. */
  public ByteBuffer contentOfSection(String name) {
    return sections.contentOf(name);
  }

  /** A symbol that the object defines, for others or for itself. */
  public @Nullable Symbol defined(String name) {
    return definedCache
        .computeIfAbsent(
            name,
            unused ->
                Optional.ofNullable(exported(name))
                    .or(() -> Optional.ofNullable(sections.symbols().named(name))))
        .orElse(null);
  }

  /** The function or variable that covers an address. */
  public @Nullable Symbol symbolAt(long address) {
    return symbolCache.computeIfAbsent(address, this::searchSymbols).orElse(null);
  }

  private Optional<Symbol> searchSymbols(long address) {
    return Optional.ofNullable(dynamicSymbols().covering(address))
        .or(() -> Optional.ofNullable(sections.symbols().covering(address)));
  }

  /** A symbol that the object defines for others. */
  public @Nullable Symbol exported(String name) {
    SymbolTable table = dynamicSymbols();
    long hashes = table(DT_GNU_HASH);
    long first = 0;
    long chain = -1;
    if (hashes >= 0 && bytes.u32(hashes) > 0) {
      int hash = 5381;
      for (int i = 0; i < name.length(); i++) {
        hash = hash * 33 + name.charAt(i);
      }
      long buckets = bucketsOf(hashes);
      first = bytes.u32(buckets + 4 * (Integer.toUnsignedLong(hash) % bytes.u32(hashes)));
      chain = chainOf(hashes);
      if (first == 0) {
        return null;
      }
    }
    for (long i = first; i < table.count(); i++) {
      if (table.defines(i, name)) {
        return table.get(i);
      }
      if (chain >= 0 && (bytes.u32(chain + 4 * i) & 1) != 0) {
        break;
      }
    }
    return null;
  }

  /** The name of the symbol that a slot of the global offset table is bound to, or empty. */
  public String importAt(long slot) {
    return importCache.computeIfAbsent(
        slot,
        unused -> {
          String name = searchRelocations(slot, table(DT_JMPREL), 0, value(DT_PLTRELSZ));
          return name.isEmpty()
              ? searchRelocations(slot, table(DT_RELA), value(DT_RELACOUNT), value(DT_RELASZ))
              : name;
        });
  }

  /** The slots through which it calls the functions that the loader may bind late, by name. */
  public Map<String, Long> callSlots() {
    Map<String, Long> slots = new HashMap<>();
    long table = table(DT_JMPREL);
    long end = table + Math.min(value(DT_PLTRELSZ), bytes.size());
    for (long at = table; table >= 0 && at < end; at += Elf.RELA_BYTES) {
      slots.put(dynamicSymbols().get(bytes.u32(at + Elf.R_SYM)).name, bytes.u64(at));
    }
    slots.remove("");
    return slots;
  }

  private String searchRelocations(long slot, long table, long first, long size) {
    for (long i = Math.max(0, first);
        table >= 0 && i < Math.min(size, bytes.size()) / Elf.RELA_BYTES;
        i++) {
      if (bytes.u64(table + Elf.RELA_BYTES * i) == slot) {
        return dynamicSymbols().get(bytes.u32(table + Elf.RELA_BYTES * i + Elf.R_SYM)).name;
      }
    }
    return "";
  }

  private SymbolTable dynamicSymbols() {
    if (dynamicSymbols == null) {
      long offset = table(DT_SYMTAB);
      dynamicSymbols =
          new SymbolTable(
              bytes,
              offset,
              offset < 0 ? 0 : Math.min(countDynamicSymbols(), bytes.size() / Elf.SYM_BYTES),
              table(DT_STRTAB));
    }
    return dynamicSymbols;
  }

  private long countDynamicSymbols() {
    long hashes = table(DT_GNU_HASH);
    if (hashes < 0) {
      return table(DT_HASH) < 0 ? 0 : bytes.u32(table(DT_HASH) + Elf.HASH_NCHAIN);
    }
    long buckets = bucketsOf(hashes);
    long last = 0;
    for (long i = 0; i < Math.min(bytes.u32(hashes), bytes.size() / 4); i++) {
      last = Math.max(last, bytes.u32(buckets + 4 * i));
    }
    long chain = chainOf(hashes);
    while (last > 0 && bytes.fits(chain + 4 * last, 4) && (bytes.u32(chain + 4 * last) & 1) == 0) {
      last++;
    }
    return last + 1;
  }

  // A GNU hash table has its number of buckets, three more numbers, a filter, buckets and chains.
  private long bucketsOf(long hashes) {
    return hashes + Elf.GNU_HASH_BLOOM + Long.BYTES * bytes.u32(hashes + Elf.GNU_HASH_BLOOM_SIZE);
  }

  /** Where the chain's entry for symbol 0 would be. */
  private long chainOf(long hashes) {
    return bucketsOf(hashes)
        + Integer.BYTES * (bytes.u32(hashes) - bytes.u32(hashes + Elf.GNU_HASH_SYMOFFSET));
  }

  private List<String> dynamicTexts(int tag) {
    long names = table(DT_STRTAB);
    return dynamic.stream()
        .filter(entry -> entry[0] == tag && names >= 0)
        .map(entry -> bytes.text(names + entry[1]))
        .toList();
  }

  private long value(long tag) {
    for (long[] entry : dynamic) {
      if (entry[0] == tag) {
        return entry[1];
      }
    }
    return 0;
  }

  private long table(long tag) {
    long address = value(tag);
    return address == 0
        ? -1
        : offsetOf(appliedBase != 0 && address >= appliedBase ? address - appliedBase : address);
  }

  /** Whether an address has its content from the file. */
  public boolean isLoadedAt(long address) {
    return offsetOf(address) >= 0;
  }

  public int byteAt(long address) {
    return bytes.u8(offsetOf(address));
  }

  /** Where an address is in the file, or -1. */
  long offsetOf(long address) {
    for (Segment segment : segments) {
      if (segment.isLoaded()
          && Long.compareUnsigned(address - segment.address, segment.fileSize) < 0) {
        return address - segment.address + segment.offset;
      }
    }
    return -1;
  }
}
