package org.initwatch.process.core;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.initwatch.binary.ElfFile;
import org.initwatch.model.Names;
import org.jspecify.annotations.Nullable;

/**
 * Where the files that a core names may be on this machine.
 *
 * @param sysroot a copy of the other machine's files, whole or gathered in one folder
 */
public record LibrarySearch(@Nullable Path sysroot, Function<Path, @Nullable ElfFile> opener) {
  /** Likeliest first. Only the first may be taken on trust. */
  List<Path> placesOf(String path, Path core) {
    String name = Names.fileName(path);
    String folder = path.substring(0, path.length() - name.length());
    Stream<String> inSysroot =
        sysroot == null
            ? Stream.empty()
            // ldd says /lib where the kernel says /usr/lib.
            : Stream.of(folder, folder.replaceFirst("^/usr/", "/"), "/")
                .map(each -> sysroot + each);
    return Stream.concat(inSysroot, Stream.of(folder, core.toAbsolutePath().getParent() + "/"))
        .flatMap(each -> namesOf(name).map(file -> each + file))
        .distinct()
        .flatMap(LibrarySearch::pathOf)
        .toList();
  }

  boolean isOutsideSysroot(Path place) {
    return sysroot != null && !place.startsWith(sysroot);
  }

  // A copy that was made through a link has the link's shorter version number.
  private static Stream<String> namesOf(String name) {
    return Stream.concat(
        Stream.of(name), Stream.of(name.replaceFirst("(\\.so\\.\\d+)(\\.\\d+)+$", "$1")));
  }

  private static Stream<Path> pathOf(String text) {
    try {
      return Stream.of(Path.of(text));
    } catch (InvalidPathException notInThisLocale) {
      return Stream.empty();
    }
  }
}
