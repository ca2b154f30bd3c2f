package org.initwatch.process;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A process's memory map. */
public final class Mappings {
  private static final String DELETED = " (deleted)";
  private static final Pattern LINE =
      Pattern.compile(
          "([0-9a-f]{1,15})-([0-9a-f]{1,15}) (....) ([0-9a-f]{1,15}) \\S+ \\d+ *(.*)",
          Pattern.DOTALL);

  private final NavigableMap<Long, Mapping> byStart = new TreeMap<>();

  /** One line of it. The path ends in " (deleted)" if the file is gone. */
  public record Mapping(long start, long end, String permissions, long offset, String path) {
    public boolean isDeleted() {
      return path.endsWith(DELETED);
    }

    public String pathWhenMapped() {
      return isDeleted() ? path.substring(0, path.length() - DELETED.length()) : path;
    }

    public boolean isExecutable() {
      return permissions.charAt(2) == 'x';
    }

    public boolean isShared() {
      return permissions.charAt(3) == 's';
    }

    public boolean isWritable() {
      return permissions.charAt(1) == 'w';
    }

    /** Whether hardware or the kernel may write to the process without a thread's help. */
    public boolean isDevice() {
      return (path.startsWith("/dev/")
              && !path.startsWith("/dev/shm/")
              && !path.startsWith("/dev/zero"))
          || path.contains("[io_uring]")
          || path.contains("[aio]")
          || path.startsWith("/sys/");
    }
  }

  /** Parses the text of {@code /proc/PID/maps}; lines that are not mappings are left out. */
  public Mappings(String text) {
    // Only at newlines, which the kernel escapes in a path.
    Arrays.stream(text.split("\n", -1))
        .map(LINE::matcher)
        .filter(Matcher::matches)
        .forEach(
            line -> {
              long start = Long.parseLong(line.group(1), 16);
              byStart.put(
                  start,
                  new Mapping(
                      start,
                      Long.parseLong(line.group(2), 16),
                      line.group(3),
                      Long.parseLong(line.group(4), 16),
                      line.group(5)));
            });
  }

  public Mappings(Collection<Mapping> mappings) {
    mappings.forEach(mapping -> byStart.put(mapping.start, mapping));
  }

  public Collection<Mapping> all() {
    return Collections.unmodifiableCollection(byStart.values());
  }

  public @Nullable Mapping at(long address) {
    Map.Entry<Long, Mapping> below = byStart.floorEntry(address);
    return below != null && address < below.getValue().end ? below.getValue() : null;
  }

  /** The mappings of a file's first page, from one mapping of that file downwards. */
  public Stream<Mapping> firstPagesFrom(Mapping mapping) {
    return downFrom(mapping.start)
        .filter(each -> each.offset == 0 && each.path.equals(mapping.path));
  }

  /** The mapping at or below an address, and then those below it. */
  Stream<Mapping> downFrom(long address) {
    return Stream.iterate(
            byStart.floorEntry(address),
            Objects::nonNull,
            entry -> byStart.lowerEntry(entry.getKey()))
        .map(Map.Entry::getValue);
  }

  public boolean hasDevice() {
    return byStart.values().stream().anyMatch(Mapping::isDevice);
  }

  public boolean isShared(long address) {
    Mapping mapping = at(address);
    return mapping != null && mapping.isShared();
  }

  public boolean isExecutable(long address) {
    Mapping mapping = at(address);
    return mapping != null && mapping.isExecutable();
  }
}
