package org.initwatch.binary;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.initwatch.event.Event;
import org.initwatch.model.Names;

/** Finds what the loader would not, by searching as it does. No code of the program runs. */
public final class MissingLibraries {
  private static final Pattern CACHED_PATH = Pattern.compile("/[^\\x00]+");

  private final List<String> libraryPath;
  private final Path workingFolder;
  private final Map<String, Path> cache = readLoaderCache();

  private record Needing(Path path, ElfFile elf, List<String> inheritedRpath) {}

  private MissingLibraries(String libraryPath, Path workingFolder) {
    this.libraryPath = libraryPath.isEmpty() ? List.of() : List.of(libraryPath.split("[:;]", -1));
    this.workingFolder = workingFolder;
  }

  public static List<Event.MissingLibrary> of(
      Path program, String libraryPath, Path workingFolder) {
    return new MissingLibraries(libraryPath, workingFolder).search(program);
  }

  private List<Event.MissingLibrary> search(Path program) {
    List<Event.MissingLibrary> missing = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    Deque<Needing> queue = new ArrayDeque<>();
    ElfFile root = ElfFile.open(program);
    if (root != null) {
      queue.add(new Needing(program, root, List.of()));
    }
    while (!queue.isEmpty()) {
      Needing object = queue.remove();
      List<String> rpath =
          new ArrayList<>(
              object.elf.runPath().isEmpty() ? expand(object.elf.rpath(), object.path) : List.of());
      rpath.addAll(object.inheritedRpath);
      for (String name : object.elf.needed()) {
        if (seen.add(name)) {
          find(name, object, rpath)
              .ifPresentOrElse(
                  queue::add,
                  () -> missing.add(new Event.MissingLibrary(name, object.path.toString())));
        }
      }
    }
    return missing;
  }

  private Optional<Needing> find(String name, Needing by, List<String> rpath) {
    List<Path> candidates = new ArrayList<>();
    if (name.contains("/")) {
      candidates.add(workingFolder.resolve(name));
    } else {
      Stream.of(
              by.elf.runPath().isEmpty() ? rpath : List.<String>of(),
              libraryPath,
              expand(by.elf.runPath(), by.path),
              systemFolders(by.elf))
          .flatMap(List::stream)
          .forEach(folder -> candidates.add(workingFolder.resolve(folder).resolve(name)));
      candidates.add(cache.getOrDefault(name, Path.of("/")));
    }
    for (Path candidate : candidates) {
      ElfFile elf = ElfFile.open(candidate);
      if (elf != null && elf.processor().equals(by.elf.processor())) {
        return Optional.of(new Needing(candidate.normalize(), elf, rpath));
      }
    }
    return Optional.empty();
  }

  private static List<String> systemFolders(ElfFile object) {
    String own = object.processor().map(Processor::libraryFolder).orElse("");
    return List.of("/lib/" + own, "/usr/lib/" + own, "/lib64", "/usr/lib64", "/lib", "/usr/lib");
  }

  private static List<String> expand(List<String> lists, Path object) {
    String origin = String.valueOf(object.getParent());
    return lists.stream()
        .flatMap(list -> Arrays.stream(list.split(":", -1)))
        .map(folder -> folder.replace("${ORIGIN}", origin).replace("$ORIGIN", origin))
        .toList();
  }

  // Every format of the cache ends with its paths as plain strings.
  private static Map<String, Path> readLoaderCache() {
    Map<String, Path> paths = new HashMap<>();
    try {
      Matcher path =
          CACHED_PATH.matcher(
              Files.readString(Path.of("/etc/ld.so.cache"), StandardCharsets.ISO_8859_1));
      while (path.find()) {
        if (path.group().contains(".so") && ElfFile.open(Path.of(path.group())) != null) {
          paths.putIfAbsent(Names.fileName(path.group()), Path.of(path.group()));
        }
      }
    } catch (IOException noCache) {
      return Map.of();
    }
    return paths;
  }
}
