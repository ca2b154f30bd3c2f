package org.initwatch.binary;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Looks for an object's separate debug file, where gdb would.
 *
 * @param realPath the object's path after links, as its process sees it
 * @param roots what to put before a path to reach each file system that is searched
 * @param opener should return the same for the same file, which then is checksummed only once
 */
public record DebugSearch(
    String realPath, List<String> roots, Function<Path, @Nullable ElfFile> opener) {
  /** The root of initwatch's own file system. */
  public static final String OWN_ROOT = "";

  static final DebugSearch NOWHERE = new DebugSearch("", List.of(), path -> null);

  private static final String DEBUG_FOLDER = "/usr/lib/debug";

  /** A file that is known to be of the object's build. */
  record Found(Path path, ElfFile elf) {}

  /** The first that has lines, or else the first that has names. */
  @Nullable Found find(ElfFile object) {
    String id = buildIdOf(object);
    Sections.DebugLink link = object.sections().debugLink();
    Found namesOnly = null;
    for (String place : places(id, link)) {
      for (String root : roots) {
        Found found = open(root + place);
        if (found == null || !isOfBuild(found.elf, id, link)) {
          continue;
        }
        // Of a file that is too large to map, only libdw can tell what it holds.
        if (found.elf.hasLineTable() || found.elf.bytes().size() == Integer.MAX_VALUE) {
          return found;
        }
        if (namesOnly == null && found.elf.sections().symbols().count() > 0) {
          namesOnly = found;
        }
      }
    }
    return namesOnly;
  }

  private List<String> places(String id, Sections.@Nullable DebugLink link) {
    List<String> places = new ArrayList<>();
    if (id.length() > 2) {
      places.add(
          DEBUG_FOLDER + "/.build-id/" + id.substring(0, 2) + "/" + id.substring(2) + ".debug");
    }
    if (link != null && !link.name().contains("/") && realPath.startsWith("/")) {
      String folder = realPath.substring(0, realPath.lastIndexOf('/') + 1);
      places.add(folder + link.name());
      places.add(folder + ".debug/" + link.name());
      places.add(DEBUG_FOLDER + folder + link.name());
    }
    return places;
  }

  private @Nullable Found open(String place) {
    try {
      Path path = Path.of(place);
      ElfFile elf = opener.apply(path);
      return elf == null ? null : new Found(path, elf);
    } catch (InvalidPathException notInThisLocale) {
      return null;
    }
  }

  // Build ids come first: they cost nothing, and outlast compressing the debug file afterwards.
  private static boolean isOfBuild(ElfFile debug, String id, Sections.@Nullable DebugLink link) {
    String debugId = buildIdOf(debug);
    if (!id.isEmpty() && !debugId.isEmpty()) {
      return id.equals(debugId);
    }
    return link != null && link.checksum() == debug.bytes().checksum();
  }

  // A debug file may have the program headers of its object, whose offsets then lead nowhere.
  private static String buildIdOf(ElfFile elf) {
    String id = elf.sections().buildId();
    return id.isEmpty() ? elf.buildId() : id;
  }
}
