package org.initwatch.probe;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.initwatch.elf.ElfFile;
import org.initwatch.event.Frame;
import org.initwatch.event.Printable;
import org.initwatch.event.Resource;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.jspecify.annotations.Nullable;

/** A live process for the length of one probe. Reading it does not disturb it. */
public final class ProbedProcess implements AddressSpace, AutoCloseable {
  private static final int COPY_LIMIT = 256 << 20;
  private static final int LINK_MAP_LIMIT = 10_000;
  private static final int MUTEX_BYTES = 40;

  private final int pid;
  private final String folder;
  private final RandomAccessFile memoryFile;
  private final Mappings mappings;
  private final boolean isUnderValgrind;
  private final @Nullable ProcessImage image;
  private final ElfFiles files;
  private final List<String> limits = new ArrayList<>(0);
  private final Map<Long, Optional<LoadedObject>> objects = new HashMap<>();
  private @Nullable ShimTables shimTables;
  private @Nullable Map<Long, String> loadedNames;
  private @Nullable Map<Long, Resource> loaderLocks;

  /** Reads through the thread {@code tid}, since the main thread may have ended. */
  ProbedProcess(int pid, int tid, @Nullable ProcessImage image, ElfFiles files)
      throws FileNotFoundException {
    this.pid = pid;
    this.folder = "/proc/" + tid;
    this.memoryFile = new RandomAccessFile(folder + "/mem", "r");
    this.mappings = new Mappings(Procfs.read(tid, "maps"));
    this.isUnderValgrind = Valgrind.isTool(Procfs.executable(tid));
    this.image = image;
    this.files = files;
  }

  public int pid() {
    return pid;
  }

  /** What was recorded of it; null when it runs without the shim. */
  public @Nullable ProcessImage image() {
    return image;
  }

  public Mappings mappings() {
    return mappings;
  }

  @Override
  public Memory memory() {
    return (address, into) -> {
      try {
        memoryFile.seek(address);
        return Math.max(0, memoryFile.read(into));
      } catch (IOException unmapped) {
        return 0;
      }
    };
  }

  @Override
  public boolean isCode(long address) {
    return mappings.isExecutable(address);
  }

  @Override
  public @Nullable LoadedObject objectAt(long address) {
    LoadedObject object = unnamedObjectAt(address);
    if (object == null) {
      return null;
    }
    // The map has the file's real name; people know the one that it was loaded under.
    Library library = image == null ? null : image.libraryAt(address);
    String path =
        library != null && library.loaded().base() == object.base()
            ? library.path()
            : loadedNames().getOrDefault(object.base(), object.path());
    return new LoadedObject(path, object.base(), object.elf(), object.file());
  }

  /** The first object whose file name matches. */
  public @Nullable LoadedObject object(Predicate<String> fileName) {
    return mappings.all().stream()
        .filter(mapping -> mapping.isExecutable() && fileName.test(Names.fileName(mapping.path())))
        .map(mapping -> objectAt(mapping.start()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /** Holds on to the symbols of libraries whose files were deleted after they were loaded. */
  public void keepDeletedLibraries() {
    for (Mappings.Mapping mapping : mappings.all()) {
      Library library =
          image != null && mapping.isExecutable() && mapping.path().endsWith(" (deleted)")
              ? image.libraryAt(mapping.start())
              : null;
      if (library != null) {
        files.keep(library, () -> objectAt(mapping.start()));
      }
    }
  }

  boolean isUnderValgrind() {
    return isUnderValgrind;
  }

  ShimTables shimTables() {
    if (shimTables == null) {
      shimTables = new ShimTables(this);
    }
    return shimTables;
  }

  /** The path of the object with the program's handler for a signal; empty if none was seen set. */
  public String handlerModule(int signal) {
    long handler = shimTables().handlerOf(signal);
    LoadedObject object = objectAt(handler);
    return object != null ? object.path() : handler == 0 ? "" : "[generated code]";
  }

  /** Notes something that a runtime's probe could not read. */
  public void noteLimit(String text) {
    limits.add(text);
  }

  List<String> limits() {
    return limits;
  }

  /** The object that a native frame is in. */
  public @Nullable LoadedObject objectOf(Frame frame) {
    // A stack that is remembered from an earlier look has opened no object in this one.
    return Stream.concat(List.copyOf(objects.keySet()).stream(), codeNamed(frame.module()))
        .map(this::objectAt)
        .filter(object -> object != null && object.path().equals(frame.module()))
        .findFirst()
        .orElse(null);
  }

  // Likely ones first: a link may have led to a file of another name.
  private Stream<Long> codeNamed(String path) {
    String stem = Names.fileName(path).replaceFirst("[-.].*", "");
    return mappings.all().stream()
        .filter(mapping -> mapping.isExecutable() && path.contains("/"))
        .sorted(Comparator.comparing(mapping -> !mapping.path().contains(stem)))
        .map(Mappings.Mapping::start);
  }

  /** The symbol of a static variable, or empty. */
  public String variableAt(long address) {
    LoadedObject object = objectAt(address);
    Mappings.Mapping mapping = mappings.at(address);
    if (object == null && mapping != null) {
      object = objectAt(mapping.start() - 1); // Its .bss follows an object, and has no file.
    }
    return object == null ? "" : object.nameAt(address);
  }

  /** glibc's loader locks by address: the first adjacent recursive mutexes in _rtld_global. */
  Map<Long, Resource> loaderLocks() {
    if (loaderLocks == null) {
      loaderLocks = new LinkedHashMap<>();
      LoadedObject loader = loader();
      ElfFile.Symbol global = loader == null ? null : loader.elf().exported("_rtld_global");
      if (loader != null && global != null && global.size() < 1 << 16) {
        long start = loader.base() + global.address();
        ByteBuffer bytes = memory().bytes(start, (int) global.size());
        for (int at = 0; at + 3 * MUTEX_BYTES <= global.size() && loaderLocks.isEmpty(); at += 8) {
          if (isRecursiveMutex(bytes, at) && isRecursiveMutex(bytes, at + MUTEX_BYTES)) {
            loaderLocks.put(start + at, Resource.LOADER_LOCK);
            loaderLocks.put(start + at + MUTEX_BYTES, Resource.LOADER_LIST_LOCK);
            if (isRecursiveMutex(bytes, at + 2 * MUTEX_BYTES)) {
              loaderLocks.put(start + at + 2 * MUTEX_BYTES, Resource.LOADER_TLS_LOCK);
            }
          }
        }
      }
    }
    return loaderLocks;
  }

  private static boolean isRecursiveMutex(ByteBuffer bytes, int at) {
    return bytes.getInt(at + 16) == 1
        && Integer.compareUnsigned(bytes.getInt(at), 2) <= 0
        && bytes.getLong(at + 24) == 0
        && bytes.getLong(at + 32) == 0;
  }

  private @Nullable LoadedObject loader() {
    return mappings.all().stream()
        .filter(mapping -> Names.isLoader(mapping.path().replace(" (deleted)", "")))
        .map(mapping -> unnamedObjectAt(mapping.start()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  private Map<Long, String> loadedNames() {
    if (loadedNames == null) {
      loadedNames = new HashMap<>();
      LoadedObject loader = loader();
      Memory memory = memory();
      long map = loader == null ? 0 : memory.word(loader.addressOf("_r_debug") + 8);
      for (int i = 0; map != 0 && i < LINK_MAP_LIMIT; i++, map = memory.word(map + 24)) {
        String name = memory.text(memory.word(map + 8), 1024);
        if (!name.isEmpty()) {
          loadedNames.put(memory.word(map), name);
        }
      }
    }
    return loadedNames;
  }

  private @Nullable LoadedObject unnamedObjectAt(long address) {
    Mappings.Mapping first = mappings.firstOfFileAt(address);
    if (first == null
        || first.isShared()
        || first.isDevice()
        || !(first.path().startsWith("/") || first.path().equals("[vdso]"))) {
      return null;
    }
    return objects
        .computeIfAbsent(first.start(), unused -> Optional.ofNullable(load(first)))
        .orElse(null);
  }

  private @Nullable LoadedObject load(Mappings.Mapping first) {
    String path = Printable.of(first.path().replaceFirst(" \\(deleted\\)$", ""));
    ElfFile headers = new ElfFile(memory().bytes(first.start(), 4096), 0);
    if (!headers.isElf64()) {
      return null;
    }
    long base = first.start() - headers.firstAddress();
    for (String candidate :
        List.of(
            folder + "/root" + first.path(),
            folder
                + "/map_files/"
                + Long.toHexString(first.start())
                + "-"
                + Long.toHexString(first.end()))) {
      ElfFile elf = files.open(Path.of(candidate));
      if (elf != null && elf.segments().equals(headers.segments())) {
        return new LoadedObject(path, base, elf, Path.of(candidate));
      }
    }
    return new LoadedObject(path, base, copyFromMemory(headers, base), null);
  }

  // Frame rules and exported symbols are loaded with the code, so they outlive a deleted file.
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
    ByteBuffer copy =
        ByteBuffer.allocate(
            (int)
                loaded.stream()
                    .mapToLong(segment -> segment.offset() + segment.fileSize())
                    .max()
                    .orElse(0));
    for (ElfFile.Segment segment : loaded) {
      copy.put(
          (int) segment.offset(),
          memory().bytes(base + segment.address(), (int) segment.fileSize()).array());
    }
    return new ElfFile(copy, base);
  }

  @Override
  public void close() throws IOException {
    memoryFile.close();
  }
}
