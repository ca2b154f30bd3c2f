package org.initwatch.runtime;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.binary.ElfFile;
import org.initwatch.event.Event;
import org.initwatch.model.Library;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;

/** Finds out what a run ran on, while the machine and its files are at hand. */
public final class Platforms {
  private static final int BUILD_LIMIT = 8;
  private static final int BYTE_LIMIT = 8 << 20;

  /** The first line that glibc prints when it is run as a program. */
  private static final Pattern BANNER =
      Pattern.compile(
          "GNU C Library (\\([ -~]{1,80}?\\)) [a-z ]{0,20}release version (\\d+(\\.\\d+){1,3})");

  /** By build id and path, since a run is analysed again and again. */
  private static final Map<String, Optional<String>> VERSIONS = new ConcurrentHashMap<>();

  private Platforms() {}

  /**
   * What the log knows already, and what can be added here.
   *
   * @param ranHere whether the run was under the kernel that is running now
   */
  public static Event.Platform of(Run run, boolean ranHere, ElfFiles files) {
    Set<String> glibcs = new LinkedHashSet<>(run.platform().glibcs());
    Set<String> builds = new HashSet<>();
    for (ProcessImage process : run.images()) {
      for (Library library : process.libraries()) {
        // Without a build id, the file at that path could be another machine's.
        if (library.loaded().soname().equals("libc.so.6")
            && (ranHere || !library.loaded().buildId().isEmpty())
            && builds.size() < BUILD_LIMIT
            && builds.add(library.loaded().buildId())) {
          Optional.ofNullable(files.of(library))
              .flatMap(
                  object ->
                      VERSIONS.computeIfAbsent(
                          library.loaded().buildId() + object.file(),
                          unused -> glibcVersion(object.elf())))
              .ifPresent(glibcs::add);
        }
      }
    }
    return new Event.Platform(
        ranHere ? System.getProperty("os.version", "") : run.platform().kernel(),
        List.copyOf(glibcs));
  }

  /** Such as {@code 2.36 (Debian GLIBC 2.36-9)}. */
  private static Optional<String> glibcVersion(ElfFile glibc) {
    ByteBuffer constants = glibc.contentOfSection(".rodata");
    byte[] copy = new byte[Math.min(constants.remaining(), BYTE_LIMIT)];
    constants.get(copy);
    String content = new String(copy, ISO_8859_1);
    Matcher banner = BANNER.matcher(content);
    return banner.find(Math.max(0, content.indexOf("GNU C Library (")))
        ? Optional.of(banner.group(2) + " " + banner.group(1))
        : Optional.empty();
  }
}
