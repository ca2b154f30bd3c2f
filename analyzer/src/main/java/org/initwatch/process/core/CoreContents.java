package org.initwatch.process.core;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.initwatch.binary.ElfFile.Segment;
import org.initwatch.process.Mappings;
import org.initwatch.process.Mappings.Mapping;
import org.initwatch.process.Memory;
import org.initwatch.process.ProcessView;
import org.jspecify.annotations.Nullable;

/**
 * A dead process's memory: its core, and its libraries' files for the pages that cores leave out.
 */
final class CoreContents implements ProcessView.Contents {
  private static final long AT_ENTRY = 9;
  private static final long AT_SYSINFO_EHDR = 33;

  private final CoreFile core;
  private final Map<String, Optional<CoreLibrary>> byPath = new LinkedHashMap<>();
  private final Set<String> needed = new HashSet<>();
  private final Mappings mappings;
  private final String executable;
  private final boolean hasChangedMemory;

  CoreContents(CoreFile core, CoreNotes notes, LibrarySearch search) {
    this.core = core;
    hasChangedMemory =
        notes.tasks.stream()
            .anyMatch(task -> core.wasDumped(core.machine().registersIn(task.registers()).stack()));
    Mappings files = new Mappings(notes.files);
    Mapping entry = files.at(notes.startValues.getOrDefault(AT_ENTRY, 0L));
    executable = entry == null ? notes.name : entry.pathWhenMapped();
    for (Mapping file : notes.files) {
      if (file.offset() == 0 && file.path().startsWith("/")) {
        boolean isProgram = file.pathWhenMapped().equals(executable);
        byPath.computeIfAbsent(
            file.path(), unused -> CoreLibrary.of(file, isProgram, core, search));
      }
    }
    List<Mapping> all = new ArrayList<>(files.all().stream().map(this::withPermissions).toList());
    long vdso = notes.startValues.getOrDefault(AT_SYSINFO_EHDR, -1L);
    for (Segment load : core.loads()) {
      if (files.at(load.address()) == null) {
        all.add(
            new Mapping(
                load.address(),
                load.address() + load.memorySize(),
                permissions(load.writable(), load.executable(), false),
                0,
                load.address() == vdso ? "[vdso]" : ""));
      }
    }
    mappings = new Mappings(all);
  }

  // A core does not say what is shared. Any file but a library may be, and so is taken to be.
  private Mapping withPermissions(Mapping file) {
    Segment load = core.loadAt(file.start());
    CoreLibrary library = libraryOf(file);
    boolean isCode =
        load != null
            ? load.executable()
            : library != null && library.hasCodeIn(file.offset(), file.end() - file.start());
    return new Mapping(
        file.start(),
        file.end(),
        permissions(load != null && load.writable(), isCode, library == null),
        file.offset(),
        file.path());
  }

  private static String permissions(boolean isWritable, boolean isCode, boolean isShared) {
    return "r" + (isWritable ? "w" : "-") + (isCode ? "x" : "-") + (isShared ? "s" : "p");
  }

  private @Nullable CoreLibrary libraryOf(Mapping mapping) {
    return byPath.getOrDefault(mapping.path(), Optional.empty()).orElse(null);
  }

  Collection<CoreLibrary> libraries() {
    return byPath.values().stream().flatMap(Optional::stream).toList();
  }

  /** False if a filter has kept out the pages that the process wrote to. */
  boolean hasChangedMemory() {
    return hasChangedMemory;
  }

  /** Whether its file has been asked for. */
  boolean wasNeeded(CoreLibrary library) {
    return needed.contains(library.path());
  }

  @Override
  public String executable() {
    return executable;
  }

  @Override
  public Mappings mappings() {
    return mappings;
  }

  @Override
  public Memory memory() {
    return (address, into) -> {
      int done = 0;
      while (done < into.length) {
        ByteBuffer piece = pieceAt(address + done, into.length - done);
        int count = piece.remaining();
        if (count == 0) {
          break;
        }
        piece.get(into, done, count);
        done += count;
      }
      return done;
    };
  }

  private ByteBuffer pieceAt(long address, int limit) {
    Mapping mapping = mappings.at(address);
    int length = mapping == null ? 0 : (int) Math.min(limit, mapping.end() - address);
    ByteBuffer dumped = core.upTo(address, length);
    if (mapping == null || dumped.hasRemaining() || !isAsInFile(mapping, address)) {
      return dumped;
    }
    CoreLibrary.Found file = fileOf(mapping);
    return file == null
        ? dumped
        : file.elf().contentAt(mapping.offset() + address - mapping.start(), length);
  }

  // Data that was dumped had been changed, so the file cannot stand in for a lost part of it.
  private boolean isAsInFile(Mapping mapping, long address) {
    return (hasChangedMemory && !core.wasDumped(address))
        || (!mapping.isWritable() && (mapping.isExecutable() || mapping.offset() == 0));
  }

  private CoreLibrary.@Nullable Found fileOf(Mapping mapping) {
    CoreLibrary library = libraryOf(mapping);
    if (library == null) {
      return null;
    }
    needed.add(library.path());
    return library.file();
  }

  @Override
  public List<Path> filesOf(Mapping mapping) {
    CoreLibrary.Found file = fileOf(mapping);
    return file == null ? List.of() : List.of(file.place());
  }

  /** The core stays open for as long as its process is looked at. */
  @Override
  public void close() {}
}
