package org.initwatch.process.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.initwatch.model.Names;
import org.initwatch.process.core.CoreLibrary.Match;

/** Names the libraries of a core whose files are wrong, missing or not known to be right. */
final class LibraryWarnings {
  private static final int DETAILED_LIMIT = 8;
  private static final int LISTED_LIMIT = 30;

  private LibraryWarnings() {}

  /** Those that the analysis needed get a line each. */
  static List<String> gaps(Collection<CoreLibrary> all, Predicate<CoreLibrary> wasNeeded) {
    List<CoreLibrary> unusable = those(all, each -> !each.match().isUsable());
    List<CoreLibrary> detailed = unusable.stream().filter(wasNeeded).limit(DETAILED_LIMIT).toList();
    List<CoreLibrary> rest = those(unusable, each -> !detailed.contains(each));
    List<CoreLibrary> used = those(all, wasNeeded);
    List<String> gaps = new ArrayList<>(detailed.stream().map(LibraryWarnings::detail).toList());
    list(
        gaps,
        "the files of these libraries are of another build, and were not used: ",
        rest,
        Match.OTHER_BUILD);
    list(gaps, "the files of these libraries are missing: ", rest, Match.MISSING);
    if (!detailed.isEmpty()) {
      gaps.add(
          "without a library's file, stacks may end in it and its locks go unnamed. Copy the files from the core's machine, and give their folder with --sysroot.");
    }
    list(
        gaps,
        "these files have no build id, so only their first page was checked against the core: ",
        used,
        Match.SAME_START);
    list(
        gaps,
        "these files were used unchecked, since the core lacks their build ids: ",
        used,
        Match.UNCHECKED);
    return gaps;
  }

  /** Of files that the sysroot should have had. Nothing is lost by that. */
  static List<String> notices(Collection<CoreLibrary> all, LibrarySearch search) {
    List<CoreLibrary> elsewhere =
        those(
            all,
            each ->
                each.match().isUsable()
                    && search.isOutsideSysroot(Objects.requireNonNull(each.found()).place()));
    return elsewhere.isEmpty()
        ? List.of()
        : List.of(
            "missing or of another build under %s, so this machine's matching copy is used: %s"
                .formatted(search.sysroot(), names(elsewhere)));
  }

  private static String detail(CoreLibrary library) {
    CoreLibrary.Found found = library.found();
    String id = library.buildId();
    if (found == null) {
      return library.path() + " is missing" + (id.isEmpty() ? "" : "; its build id is " + id);
    }
    String other = found.elf().buildId();
    return "%s is of another build than the core's, and was not used: %s"
        .formatted(
            found.place(),
            id.isEmpty() || id.equals(other)
                ? "its headers differ"
                : "its build id is " + (other.isEmpty() ? "missing" : other) + ", not " + id);
  }

  private static void list(
      List<String> gaps, String words, List<CoreLibrary> libraries, Match match) {
    List<CoreLibrary> meant = those(libraries, each -> each.match() == match);
    if (!meant.isEmpty()) {
      gaps.add(words + names(meant));
    }
  }

  private static String names(List<CoreLibrary> libraries) {
    return libraries.stream()
            .limit(LISTED_LIMIT)
            .map(each -> Names.fileName(each.path()))
            .collect(Collectors.joining(", "))
        + (libraries.size() > LISTED_LIMIT
            ? " and " + (libraries.size() - LISTED_LIMIT) + " more"
            : "");
  }

  private static List<CoreLibrary> those(Collection<CoreLibrary> all, Predicate<CoreLibrary> test) {
    return all.stream().filter(test).toList();
  }
}
