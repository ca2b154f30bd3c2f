package org.initwatch.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.initwatch.binary.DebugSearch;
import org.initwatch.binary.DebugSymbols;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.model.Library;
import org.jspecify.annotations.Nullable;

/** Opens each ELF file once, however many processes map it. */
public final class ElfFiles {
  private static final int LIMIT = 1024;
  private static final int KEPT_LIMIT = 64;

  private final Map<Library, LoadedObject> kept = new HashMap<>();

  private final Map<Object, Optional<ElfFile>> opened = new HashMap<>();

  public @Nullable ElfFile open(Path path) {
    try {
      java.nio.file.attribute.BasicFileAttributes file =
          Files.readAttributes(path, java.nio.file.attribute.BasicFileAttributes.class);
      if (opened.size() == LIMIT) {
        opened.clear();
      }
      return opened
          .computeIfAbsent(
              List.of(file.fileKey(), file.lastModifiedTime(), file.size()),
              unused -> Optional.ofNullable(ElfFile.open(path)))
          .orElse(null);
    } catch (IOException e) {
      return null;
    }
  }

  /** Remembers a library whose file is gone, as it could be read from a live process. */
  void keep(Library library, Supplier<@Nullable LoadedObject> reader) {
    LoadedObject object =
        kept.size() == KEPT_LIMIT || kept.containsKey(library) ? null : reader.get();
    if (object != null) {
      kept.put(
          library,
          new LoadedObject(library.path(), object.base(), object.elf(), null, object.debug()));
    }
  }

  /** A recorded library, if it was kept, or the file at its path is still the same build. */
  public @Nullable LoadedObject of(Library library) {
    if (kept.containsKey(library)) {
      return kept.get(library);
    }
    Path path = library.path().startsWith("/") ? pathOf(library.path()) : null;
    ElfFile elf = path == null ? null : open(path);
    if (path == null || elf == null || !elf.buildId().equals(library.loaded().buildId())) {
      return null;
    }
    DebugSearch search =
        new DebugSearch(realPathOf(path), List.of(DebugSearch.OWN_ROOT), this::open);
    return new LoadedObject(
        library.path(), library.loaded().base(), elf, path, new DebugSymbols(elf, search));
  }

  private static String realPathOf(Path path) {
    try {
      return path.toRealPath().toString();
    } catch (IOException gone) {
      return path.toString();
    }
  }

  // Where the C.UTF-8 locale is missing, Java can name no file that is not ASCII.
  private static @Nullable Path pathOf(String text) {
    try {
      return Path.of(text);
    } catch (InvalidPathException e) {
      return null;
    }
  }
}
