package org.initwatch.binary;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.initwatch.event.Printable;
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
  private static final int SHT_SYMTAB = 2;
  private static final int TEXT_LIMIT = 4096;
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

  private final ByteBuffer bytes;
  private final long appliedBase;
  private final List<Segment> segments = new ArrayList<>();
  private final List<long[]> dynamic = new ArrayList<>();
  private final Map<Long, Optional<Symbol>> symbolCache = new HashMap<>();
  private final Map<Long, String> importCache = new HashMap<>();
  private final Map<String, Long> sectionCache = new HashMap<>();
  private final Map<String, Optional<Symbol>> definedCache = new HashMap<>();
  private @Nullable Table dynamicSymbols;

  /** A program header. */
  public record Segment(
      int type, long offset, long address, long fileSize, long memorySize, boolean writable) {
    public boolean isLoaded() {
      return type == PT_LOAD;
    }
  }

  /** A defined function or variable. */
  public record Symbol(String name, long address, long size) {}

  private record Table(long offset, long count, long names) {}

  /** {@code appliedBase} is what the loader added to the dynamic section, for a copy of memory. */
  public ElfFile(ByteBuffer bytes, long appliedBase) {
    this.bytes = bytes.order(ByteOrder.LITTLE_ENDIAN);
    this.appliedBase = appliedBase;
    for (int i = 0; isElf64() && i < Math.min(u16(Elf.E_PHNUM), 256); i++) {
      long at = u64(Elf.E_PHOFF) + (long) Elf.PHDR_BYTES * i;
      segments.add(
          new Segment(
              (int) u32(at),
              u64(at + Elf.P_OFFSET),
              u64(at + Elf.P_VADDR),
              u64(at + Elf.P_FILESZ),
              u64(at + Elf.P_MEMSZ),
              (u32(at + Elf.P_FLAGS) & Elf.PF_W) != 0));
    }
    for (Segment segment : segments) {
      for (long at = 0;
          segment.type == PT_DYNAMIC
              && at < segment.fileSize
              && u64(segment.offset + at) != 0
              && dynamic.size() < 4096;
          at += Elf.DYN_BYTES) {
        dynamic.add(new long[] {u64(segment.offset + at), u64(segment.offset + at + Elf.D_VAL)});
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

  public boolean isElf64() {
    return u32(0) == Elf.MAGIC && u8(Elf.EI_CLASS) == Elf.ELFCLASS64;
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
    for (Segment segment : segments) {
      long at = segment.offset;
      for (int i = 0;
          segment.type == PT_NOTE
              && at + Elf.NHDR_BYTES <= segment.offset + segment.fileSize
              && i < 64;
          i++) {
        long content = at + Elf.NHDR_BYTES + (u32(at) + 3) / 4 * 4;
        long size = u32(at + Elf.N_DESCSZ);
        if (u32(at + Elf.N_TYPE) == Elf.NT_GNU_BUILD_ID && u32(at) == 4 && size <= 32) {
          StringBuilder hex = new StringBuilder();
          LongStream.range(0, size)
              .forEach(index -> hex.append(HexFormat.of().toHexDigits((byte) u8(content + index))));
          return hex.toString();
        }
        at = content + (size + 3) / 4 * 4;
      }
    }
    return "";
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
    return sections(name -> name.endsWith("debug_line")).findAny().isPresent();
  }

  /** Zero if there is none of that name. */
  public long addressOfSection(String name) {
    return sectionCache.computeIfAbsent(
        name,
        unused -> sections(name::equals).map(at -> u64(at + Elf.SH_ADDR)).findFirst().orElse(0));
  }

  private LongStream sections(Predicate<String> name) {
    long names = u64(section(u16(Elf.E_SHSTRNDX)) + Elf.SH_OFFSET);
    return LongStream.range(0, u16(Elf.E_SHNUM))
        .map(this::section)
        .filter(at -> name.test(text(names + u32(at))));
  }

  /** A symbol that the object defines, for others or for itself. */
  public @Nullable Symbol defined(String name) {
    return definedCache
        .computeIfAbsent(name, unused -> Optional.ofNullable(exported(name)).or(() -> local(name)))
        .orElse(null);
  }

  private Optional<Symbol> local(String name) {
    Table table = allSymbols();
    return LongStream.range(0, table.count)
        .filter(i -> u16(table.offset + i * Elf.SYM_BYTES + Elf.ST_SHNDX) != 0)
        .mapToObj(i -> symbol(table, i))
        .filter(symbol -> symbol.name.equals(name))
        .findFirst();
  }

  /** The function or variable that covers an address. */
  public @Nullable Symbol symbolAt(long address) {
    return symbolCache.computeIfAbsent(address, this::searchSymbols).orElse(null);
  }

  private Optional<Symbol> searchSymbols(long address) {
    Symbol best = null;
    for (Table table : List.of(dynamicSymbols(), allSymbols())) {
      for (long i = 0; i < table.count; i++) {
        long at = table.offset + i * Elf.SYM_BYTES;
        if (Long.compareUnsigned(address - u64(at + Elf.ST_VALUE), u64(at + Elf.ST_SIZE)) < 0
            && u16(at + Elf.ST_SHNDX) != 0
            && (u8(at + Elf.ST_INFO) & Elf.STT_MASK) != Elf.STT_TLS) {
          Symbol symbol = symbol(table, i);
          // Of aliases such as __pthread_once and pthread_once, the shortest is the public one.
          best = best == null || symbol.name.length() < best.name.length() ? symbol : best;
        }
      }
      if (best != null) {
        break;
      }
    }
    return Optional.ofNullable(best);
  }

  /** A symbol that the object defines for others. */
  public @Nullable Symbol exported(String name) {
    Table table = dynamicSymbols();
    long hashes = table(DT_GNU_HASH);
    long first = 0;
    long chain = -1;
    if (hashes >= 0 && u32(hashes) > 0) {
      int hash = 5381;
      for (int i = 0; i < name.length(); i++) {
        hash = hash * 33 + name.charAt(i);
      }
      long buckets = bucketsOf(hashes);
      first = u32(buckets + 4 * (Integer.toUnsignedLong(hash) % u32(hashes)));
      chain = chainOf(hashes);
      if (first == 0) {
        return null;
      }
    }
    for (long i = first; i < table.count; i++) {
      long at = table.offset + i * Elf.SYM_BYTES;
      if (u16(at + Elf.ST_SHNDX) != 0 && text(table.names + u32(at)).equals(name)) {
        return symbol(table, i);
      }
      if (chain >= 0 && (u32(chain + 4 * i) & 1) != 0) {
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

  private String searchRelocations(long slot, long table, long first, long size) {
    for (long i = Math.max(0, first);
        table >= 0 && i < Math.min(size, bytes.limit()) / Elf.RELA_BYTES;
        i++) {
      if (u64(table + Elf.RELA_BYTES * i) == slot) {
        return symbol(dynamicSymbols(), u32(table + Elf.RELA_BYTES * i + Elf.R_SYM)).name;
      }
    }
    return "";
  }

  private Symbol symbol(Table table, long index) {
    long at = table.offset + index * Elf.SYM_BYTES;
    return new Symbol(text(table.names + u32(at)), u64(at + Elf.ST_VALUE), u64(at + Elf.ST_SIZE));
  }

  private Table dynamicSymbols() {
    if (dynamicSymbols == null) {
      long offset = table(DT_SYMTAB);
      dynamicSymbols =
          new Table(
              offset,
              offset < 0 ? 0 : Math.min(countDynamicSymbols(), bytes.limit() / Elf.SYM_BYTES),
              table(DT_STRTAB));
    }
    return dynamicSymbols;
  }

  private long countDynamicSymbols() {
    long hashes = table(DT_GNU_HASH);
    if (hashes < 0) {
      return table(DT_HASH) < 0 ? 0 : u32(table(DT_HASH) + Elf.HASH_NCHAIN);
    }
    long buckets = bucketsOf(hashes);
    long last = 0;
    for (long i = 0; i < Math.min(u32(hashes), bytes.limit() / 4); i++) {
      last = Math.max(last, u32(buckets + 4 * i));
    }
    long chain = chainOf(hashes);
    while (last > 0 && fits(chain + 4 * last, 4) && (u32(chain + 4 * last) & 1) == 0) {
      last++;
    }
    return last + 1;
  }

  // A GNU hash table has its number of buckets, three more numbers, a filter, buckets and chains.
  private long bucketsOf(long hashes) {
    return hashes + Elf.GNU_HASH_BLOOM + Long.BYTES * u32(hashes + Elf.GNU_HASH_BLOOM_SIZE);
  }

  /** Where the chain's entry for symbol 0 would be. */
  private long chainOf(long hashes) {
    return bucketsOf(hashes) + Integer.BYTES * (u32(hashes) - u32(hashes + Elf.GNU_HASH_SYMOFFSET));
  }

  private Table allSymbols() {
    for (int i = 0; i < u16(Elf.E_SHNUM); i++) {
      long at = section(i);
      if (u32(at + Elf.SH_TYPE) == SHT_SYMTAB) {
        return new Table(
            u64(at + Elf.SH_OFFSET),
            Math.min(u64(at + Elf.SH_SIZE), bytes.limit()) / Elf.SYM_BYTES,
            u64(section(u32(at + Elf.SH_LINK)) + Elf.SH_OFFSET));
      }
    }
    return new Table(0, 0, 0);
  }

  private long section(long index) {
    return u64(Elf.E_SHOFF) + Elf.SHDR_BYTES * index;
  }

  private List<String> dynamicTexts(int tag) {
    long names = table(DT_STRTAB);
    return dynamic.stream()
        .filter(entry -> entry[0] == tag && names >= 0)
        .map(entry -> text(names + entry[1]))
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

  public int byteAt(long address) {
    return u8(offsetOf(address));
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

  private String text(long offset) {
    int length = 0;
    while (length < TEXT_LIMIT && u8(offset + length) != 0) {
      length++;
    }
    byte[] text = new byte[length];
    for (int i = 0; i < length; i++) {
      text[i] = (byte) u8(offset + i);
    }
    return Printable.of(text, 0, length);
  }

  boolean fits(long offset, int length) {
    return offset >= 0 && offset <= bytes.limit() - length;
  }

  int u8(long offset) {
    return fits(offset, 1) ? bytes.get((int) offset) & 0xff : 0;
  }

  int u16(long offset) {
    return fits(offset, 2) ? bytes.getShort((int) offset) & 0xffff : 0;
  }

  long u32(long offset) {
    return fits(offset, 4) ? bytes.getInt((int) offset) & 0xffffffffL : 0;
  }

  long u64(long offset) {
    return fits(offset, 8) ? bytes.getLong((int) offset) : 0;
  }
}
