package org.initwatch.report.text;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The mode of a dlopen, in words. */
public final class LoadFlags {
  private static final int NOLOAD = 0x4;
  private static final List<Map.Entry<Integer, String>> NAMES =
      List.of(
          Map.entry(0x1, "RTLD_LAZY"),
          Map.entry(0x2, "RTLD_NOW"),
          Map.entry(NOLOAD, "RTLD_NOLOAD"),
          Map.entry(0x8, "RTLD_DEEPBIND"),
          Map.entry(0x100, "RTLD_GLOBAL"),
          Map.entry(0x1000, "RTLD_NODELETE"));

  private LoadFlags() {}

  public static boolean loadsNothing(long flags) {
    return (flags & NOLOAD) != 0;
  }

  public static String describe(long flags) {
    return NAMES.stream()
        .filter(flag -> (flags & flag.getKey()) != 0)
        .map(Map.Entry::getValue)
        .collect(Collectors.joining("|"));
  }
}
