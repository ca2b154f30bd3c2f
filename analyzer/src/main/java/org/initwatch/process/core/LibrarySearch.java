package org.initwatch.process.core;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.initwatch.binary.ElfFile;
import org.initwatch.model.Names;
import org.jspecify.annotations.Nullable;

/** Where the files that a core names may be on this machine. */
public final class LibrarySearch {
  private static final int ENTRY_LIMIT = 200_000;

  private final @Nullable Path sysroot;
  private final Function<Path, @Nullable ElfFile> opener;
  private @Nullable Map<String, List<Path>> byStem;

  /** The sysroot has a copy of the other machine's files, in any arrangement. */
  public LibrarySearch(@Nullable Path sysroot, Function<Path, @Nullable ElfFile> opener) {
    this.sysroot = sysroot;
    this.opener = opener;
  }

  @Nullable ElfFile open(Path place) {
    return opener.apply(place);
  }

  @Nullable Path sysroot() {
    return sysroot;
  }

  /** The one place where a file may be taken on trust, if this locale can name it. */
  List<Path> ownPlaceOf(String path) {
    return placeOf(Objects.toString(sysroot, "") + path);
  }

  /** Groups of places, likeliest first. Some take long to list. */
  List<Supplier<List<Path>>> placesOf(String path, Path core) {
    return List.of(
        () -> ownPlaceOf(path),
        () -> index().getOrDefault(Names.stem(path), List.of()),
        () -> placeOf(path),
        () -> placeOf(core.toAbsolutePath().getParent() + "/" + Names.fileName(path)));
  }

  boolean isOutsideSysroot(Path place) {
    return sysroot != null && !place.startsWith(sysroot);
  }

  // A copy that was made through a link has the link's name.
  private Map<String, List<Path>> index() {
    if (byStem == null) {
      byStem = new HashMap<>();
      Deque<Path> entries = new ArrayDeque<>(sysroot == null ? List.of() : entriesOf(sysroot));
      for (int seen = 0; seen < ENTRY_LIMIT && !entries.isEmpty(); seen++) {
        Path entry = entries.remove();
        if (!Files.isDirectory(entry, LinkOption.NOFOLLOW_LINKS)) {
          byStem
              .computeIfAbsent(Names.stem(entry.toString()), unused -> new ArrayList<>())
              .add(entry);
        } else if (seen + entries.size() < ENTRY_LIMIT) {
          entries.addAll(entriesOf(entry));
        }
      }
    }
    return byStem;
  }

  private static List<Path> entriesOf(Path folder) {
    File[] entries = folder.toFile().listFiles();
    return (entries == null ? Stream.<File>empty() : Arrays.stream(entries))
        .sorted()
        .flatMap(entry -> placeOf(entry.getPath()).stream())
        .toList();
  }

  private static List<Path> placeOf(String text) {
    try {
      return List.of(Path.of(text));
    } catch (InvalidPathException notInThisLocale) {
      return List.of();
    }
  }
}
